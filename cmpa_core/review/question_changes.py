"""What is new in a fit of several questions."""

from dataclasses import fields
from functools import cached_property

import pandas as pd

from cmpa_core.analysis.stacked import stack
from cmpa_core.review.changes import Changes


def narrowed_changes(changes: Changes, question: str) -> Changes:
    """The changes in one of several questions."""
    values = {each.name: getattr(changes, each.name) for each in fields(changes)}
    own = {name: values[name] and values[name].only(question) for name in ("earlier", "unruled")}
    values |= own | {"analysis": changes.analysis.only(question)}
    return Changes(**values)


class QuestionChanges(Changes):
    """`Changes` with one row for a person, and the column `question` in each table of labels."""

    @cached_property
    def _parts(self) -> dict[str, Changes]:
        return {name: narrowed_changes(self, name) for name in self.analysis.parts}

    def _stacked(self, table: str) -> pd.DataFrame:
        return stack({name: getattr(part, table) for name, part in self._parts.items()})

    @cached_property
    def _annotators(self) -> pd.DataFrame:
        table = self.analysis.annotators_at(self.strictness).assign(community_name="")
        shown = ["annotator", "judgments", "community_name", "accuracy", "flag", "reason"]
        return table[shown].sort_values("judgments", ascending=False, kind="stable")

    @property
    def _communities(self) -> pd.DataFrame:
        return self._stacked("_communities")

    @property
    def new_markables(self) -> int:
        """How many items have a label for the first time, on any question."""
        return int(self._stacked("_labels").groupby("item")["was"].count().eq(0).sum())

    @property
    def changed_labels(self) -> pd.DataFrame:
        return self._stacked("changed_labels")

    @property
    def changed_by_rulings(self) -> pd.DataFrame:
        return self._stacked("changed_by_rulings")
