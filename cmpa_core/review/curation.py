"""A fit combined with people's verdicts. Verdicts change neither the fit nor its scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from cmpa_core.analysis.panel import applies_to
from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.stacked import stack
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.controls import spelled_for
from cmpa_core.corpus.question import pick_one
from cmpa_core.model.arrays import Flags
from cmpa_core.review.audit import Audit, AuditResult, score_audit
from cmpa_core.review.rulings import Rulings, in_force
from cmpa_core.review.verdicts import VERDICT_COLUMNS, Verdict, verdicts_on


def sources_of(corpus: Corpus, items: "pd.Series[int]") -> "pd.Series[str]":
    """Where a fit's label for each item comes from: `control` or `model`."""
    return pd.Series("model", items.index).mask(items.isin(corpus.controls["item"]), "control")


def _table(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    names = VERDICT_COLUMNS
    table = pd.DataFrame([vars(verdict) for verdict in verdicts], columns=names)
    return table.astype({name: "str" for name in names if name != "labels"})


@dataclass(frozen=True, eq=False)
class Curation(OwnCopies):
    """The labels to release: the model's, except where a person has given a verdict.

    With several questions, its tables begin with a column `question`, and `only` gives one.

    Attributes:
        analysis: The fit.
        verdicts: People's decisions on markables. Of several on one markable, the last counts.
        rulings: People's decisions on annotators, by annotator. Lapsed ones are dropped.
        is_input: Set by a project. It tests whether a path is one of the files that the project was
            read from, which `export` must not overwrite.
        set_aside: Verdicts on another task's corpus. They are `orphans`, whatever their ids.
        fill_from: A machine whose labels the exports take for markables that no person judged.
        audit: Set by a project. Its last audit that has a check, which `audit_result` scores.
        guidance: How to tell two classes apart, by their sorted names. It is printed in the report
            and on the list of whom to retrain.
        unlearned: Set by a project whose fit learns from verdicts. It gives the fit without them.
        other_verdicts: Internal. Those on other questions, which may rule a follow-up out.
        by_question: Set by a project. Each question's own curation, with its audit.

    Examples:
        >>> import pandas as pd
        >>> import cmpa_core as cmpa
        >>> judgments = pd.DataFrame({
        ...     "markable": ["photo1", "photo1", "photo2", "photo2"],
        ...     "annotator": ["ann", "bob", "ann", "bob"],
        ...     "label": ["cat", "cat", "dog", "dog"],
        ... })
        >>> analysis = cmpa.fit(cmpa.load(judgments))
        >>> verdict = cmpa.Verdict(document="", markable="photo2", kind="choose", labels=["cat"])
        >>> cmpa.Curation(analysis, [verdict]).labels[["markable", "label", "source"]]
          markable label  source
        0   photo1   cat   model
        1   photo2   cat  person
    """

    analysis: Analysis = field(repr=False)
    verdicts: Sequence[Verdict] = field(default=(), repr=False)
    rulings: Rulings = field(default_factory=dict, repr=False)
    is_input: Callable[[Path], bool] | None = field(default=None, repr=False)
    set_aside: Sequence[Verdict] = field(default=(), repr=False)
    fill_from: str | None = field(default=None, repr=False)
    audit: Audit | None = field(default=None, repr=False)
    guidance: Mapping[tuple[str, str], str] = field(default_factory=dict, repr=False)
    unlearned: Callable[[], Analysis] | None = field(default=None, repr=False, kw_only=True)
    other_verdicts: Sequence[Verdict] = field(default=(), repr=False)
    by_question: Mapping[str, "Curation"] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        whole, name = self.analysis.whole_corpus, self.corpus.question_name
        object.__setattr__(self, "rulings", in_force(self.rulings, whole))
        if not self.analysis.parts and (whole.parts or any(it.question for it in self.verdicts)):
            own = verdicts_on(name, whole, self.verdicts)
            others = [each for each in self.verdicts if not verdicts_on(name, whole, [each])]
            object.__setattr__(self, "verdicts", own)
            object.__setattr__(self, "other_verdicts", [*self.other_verdicts, *others])

    @cached_property
    def parts(self) -> dict[str, "Curation"]:
        """With several questions, the curation of each by its name; with one, empty."""
        parts = self.analysis.parts
        filled = [name for name, it in parts.items() if self.fill_from in it.corpus.machine_names]
        return {
            name: replace(
                self.by_question.get(name) or Curation(part, self.verdicts, self.rulings),
                is_input=self.is_input,
                set_aside=verdicts_on(name, self.corpus, self.set_aside),
                fill_from=self.fill_from if name in filled or not filled else None,
            )
            for name, part in parts.items()
        }

    def only(self, name: str) -> "Curation":
        """Narrow the curation to one question.

        Args:
            name: The name of one of the corpus's `questions`.

        Returns:
            That question's fit and verdicts.

        Raises:
            InputError: If there is no such question.
        """
        return self if self.analysis.only(name) is self.analysis else self.parts[name]

    @cached_property
    def applies(self) -> Flags:
        """For each item, whether the question applies. It does not to a hidden one, nor as a
        follow-up where the earlier question's label, or a verdict on it, says so."""
        corpus = self.corpus
        if corpus.condition is None or (panel := self.analysis.panel) is None:
            return ~corpus.markables["hidden"].to_numpy(bool)
        labels = {}
        for name, estimate in panel.estimates.items():
            ruled = _table(verdicts_on(name, panel.corpus, self.other_verdicts))
            ruled = ruled.drop_duplicates(["document", "markable"], keep="last")
            first = [next(iter(each), "") for each in ruled["labels"]]
            chosen = spelled_for(estimate.corpus, pd.Series(first, dtype="str"))
            rows = pd.DataFrame({"item": corpus.find_items(ruled), "label": chosen})
            rows = rows[(rows["item"] >= 0) & (rows["label"] != "")]
            labels[name] = pd.concat([estimate.labels[["item", "label"]], rows])
        return applies_to(panel.corpus, corpus.question_name, labels)

    def where_it_applies(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Leave out the items that a follow-up does not apply to.

        Args:
            rows: A table with the column `item`.

        Returns:
            The other rows; all, unless the question is a follow-up.
        """
        if self.corpus.condition is None:
            return rows
        return rows[self.applies[rows["item"].to_numpy()]].reset_index(drop=True)

    def _stacked(self, table: str) -> pd.DataFrame:
        return stack({name: getattr(part, table) for name, part in self.parts.items()})

    @property
    def corpus(self) -> Corpus:
        """The corpus that was fitted."""
        return self.analysis.corpus

    @cached_property
    def audit_result(self) -> AuditResult | None:
        """What the project's last audit found, or None if no label has been checked."""
        return score_audit(self.audit, self.analysis) if self.audit else None

    @cached_property
    def _latest(self) -> pd.DataFrame:
        table = _table(self.verdicts)
        table = table.drop_duplicates(["document", "markable"], keep="last", ignore_index=True)
        # A newer export may spell a class another way.
        given = pd.Series(table["labels"].explode().dropna().unique(), dtype="str")
        spelled = dict(zip(given, spelled_for(self.corpus, given), strict=True))
        table["labels"] = table["labels"].map(lambda labels: tuple(spelled[x] or x for x in labels))
        return table.assign(item=self.corpus.find_items(table))

    @cached_property
    def decided(self) -> pd.DataFrame:
        """The verdicts in force, oldest first: the fields of `Verdict`, and `item`."""
        if self.parts:
            return self._stacked("decided")
        return self._latest[self._latest["item"] >= 0].reset_index(drop=True)

    def verdict_on(self, item: int) -> Verdict | None:
        """Look up the verdict on one markable.

        Args:
            item: The markable's row in `corpus.markables`.

        Returns:
            The verdict in force, or None.
        """
        if self.parts:
            raise pick_one(list(self.parts))
        for row in self.decided[self.decided["item"] == item].to_dict("records"):
            question = self.corpus.question_name if self.analysis.panel else ""
            return Verdict(**{name: row[name] for name in VERDICT_COLUMNS}, question=question)
        return None

    @cached_property
    def orphans(self) -> pd.DataFrame:
        """The verdicts whose markable is not in this corpus."""
        if self.parts:
            return self._stacked("orphans")
        gone = self._latest[self._latest["item"] < 0].drop(columns="item")
        return pd.concat([gone, _table(self.set_aside)], ignore_index=True)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """`item`, `document`, `markable`, `label`, `class`, `confidence` and `source`, by item.

        The source is `model`, `control` or `person`. The last two have a confidence of 1.
        Ratings also have `value`, `value_low`, `value_high` and `spread`; a verdict sets the value.
        """
        if self.parts:
            return self._stacked("labels")
        return self.where_it_applies(self._all_labels())

    def _all_labels(self) -> pd.DataFrame:
        shown = ["item", "document", "markable", "label", "class", "confidence"]
        model = self.analysis.estimate.labels[[*shown, *self.analysis.estimate.label_columns]]
        model = model.assign(source=sources_of(self.corpus, model["item"]))
        ruled = self.decided[self.decided["labels"].map(len).to_numpy(np.int64) > 0]
        if ruled.empty:
            return model
        labels = pd.Index([readings[0] for readings in ruled["labels"]], dtype="str")
        person = ruled[["item", "document", "markable"]].assign(
            **{"label": labels, "class": self.corpus.kind.classes_of(labels)},
            confidence=1.0,
            source="person",
        )
        own = self.analysis.estimate.decided_columns(person["item"].to_numpy(), labels)
        person = person.assign(**own)
        both = pd.concat([model[~model["item"].isin(person["item"])], person])
        return both.sort_values("item", kind="stable", ignore_index=True)
