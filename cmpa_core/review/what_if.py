"""What changes between two fits of one corpus when some annotators are left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import FEWEST_JUDGMENTS
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import counted, noun
from cmpa_core.model.arrays import Flags
from cmpa_core.review.work_lists import ask_again, judgment_counts

_SURE = 0.9


@dataclass(frozen=True, eq=False)
class WhatIf:
    """The model's labels before and after. Verdicts play no part."""

    before: Fitted
    after: Fitted

    @cached_property
    def _labels(self) -> pd.DataFrame:
        """A row for each markable that had a label. One that has lost it has the label ""."""
        old = self.before.estimate.labels.set_index("item")
        new = self.after.estimate.labels.set_index("item").reindex(old.index)
        gold = self.before.corpus.gold_labels.set_index("item")["label"].reindex(old.index)
        return (
            old[["document", "markable"]]
            .assign(
                was=old["label"],
                was_confidence=old["confidence"],
                label=new["label"].fillna(""),
                confidence=new["confidence"].fillna(0),
                gold=gold.fillna(""),
            )
            .reset_index()
        )

    def _right(self, rows: pd.DataFrame, column: str) -> Flags:
        credit = self.before.scoring.credit(self.before.corpus, rows.assign(label=rows[column]))
        return np.asarray((credit == 1) & (rows[column] != "") & (rows["gold"] != ""))

    @cached_property
    def changed(self) -> pd.DataFrame:
        """The markables whose `label` differs from what it `was`; `gold_says` compares both with
        the gold."""
        rows = self._labels[self._labels["was"] != self._labels["label"]]
        now, was = self._right(rows, "label"), self._right(rows, "was")
        cases = [(rows["gold"] == "").to_numpy(), now & was, now, was]
        return rows.assign(
            gold_says=np.select(cases, ["", "Still right", "Mended", "Broken"], "Still wrong")
        )

    @cached_property
    def accuracy(self) -> tuple[float, float] | None:
        """The accuracy before and after, on the same gold markables.

        A lost label counts as wrong.
        """
        rows = self._labels[self._labels["gold"] != ""]
        if rows.empty:
            return None
        before, after = (float(self._right(rows, name).mean()) for name in ("was", "label"))
        return before, after

    @cached_property
    def needing_more(self) -> pd.DataFrame:
        """The rows of `ask_again` that lost judgments, and have too few or are no longer sure."""
        table = ask_again(self.after)
        had = judgment_counts(self.before)[table["item"]]
        was = self._labels.set_index("item")["was_confidence"].reindex(table["item"]).to_numpy()
        unsettled = (was >= _SURE) & (table["confidence"] < _SURE)
        short = table["judgments"] < FEWEST_JUDGMENTS
        return table.assign(had=had)[(table["judgments"] < had) & (short | unsettled)]

    def finding(self) -> str:
        thing, before, after = noun(self.before.corpus), self.before.encoding, self.after.encoding
        gone = counted(before.annotators.isin(self.after.settings.exclude).sum(), "annotator")
        share = 1 - len(after.rows) / len(before.rows)
        return (
            f"Without {gone} and {share:.1%} of the judgments, "
            f"{counted(len(self.changed), 'label changes', 'labels change')} and "
            f"{counted(len(self.needing_more), f'{thing} needs', f'{thing}s need')} more judgments."
        )
