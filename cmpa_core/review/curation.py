"""A fit combined with people's verdicts. Verdicts change neither the fit nor its scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.controls import spelled_for
from cmpa_core.review.audit import Audit, AuditResult, score_audit
from cmpa_core.review.rulings import Rulings, in_force
from cmpa_core.review.verdicts import Verdict


def sources_of(corpus: Corpus, items: "pd.Series[int]") -> "pd.Series[str]":
    """Where a fit's label for each item comes from: `control` or `model`."""
    return pd.Series("model", items.index).mask(items.isin(corpus.controls["item"]), "control")


def _table(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    names = [each.name for each in fields(Verdict)]
    table = pd.DataFrame([vars(verdict) for verdict in verdicts], columns=names)
    return table.astype({name: "str" for name in names if name != "labels"})


@dataclass(frozen=True, eq=False)
class Curation(OwnCopies):
    """The labels to release: the model's, except where a person has given a verdict.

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

    def __post_init__(self) -> None:
        object.__setattr__(self, "rulings", in_force(self.rulings, self.corpus))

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
        return self._latest[self._latest["item"] >= 0].reset_index(drop=True)

    def verdict_on(self, item: int) -> Verdict | None:
        """Look up the verdict on one markable.

        Args:
            item: The markable's row in `corpus.markables`.

        Returns:
            The verdict in force, or None.
        """
        for row in self.decided[self.decided["item"] == item].to_dict("records"):
            return Verdict(**{each.name: row[each.name] for each in fields(Verdict)})
        return None

    @cached_property
    def orphans(self) -> pd.DataFrame:
        """The verdicts whose markable is not in this corpus."""
        gone = self._latest[self._latest["item"] < 0].drop(columns="item")
        return pd.concat([gone, _table(self.set_aside)], ignore_index=True)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """`item`, `document`, `markable`, `label`, `class`, `confidence` and `source`, by item.

        The source is `model`, `control` or `person`. The last two have a confidence of 1.
        Ratings also have `value`, `value_low`, `value_high` and `spread`; a verdict sets the value.
        """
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
