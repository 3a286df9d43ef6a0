"""What changes between two fits of one corpus when some annotators are left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.labels import label_table
from cmpa_core.analysis.wording import counted, noun
from cmpa_core.kinds.anaphora.chains import model_chains
from cmpa_core.kinds.anaphora.team_chains import match_gold
from cmpa_core.model.arrays import Flags
from cmpa_core.review.queue import FEWEST_JUDGMENTS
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
        old = label_table(self.before).set_index("item")
        new = label_table(self.after).set_index("item").reindex(old.index)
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
        return match_gold(self.before.corpus, rows.assign(label=rows[column]))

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
    def chains(self) -> pd.DataFrame:
        """The chains of two mentions or more that changed, each listed under its first markable.

        An old chain is matched with the new chain that holds most of its `mentions`. It `loses` the
        rest, and `gains` the new chain's other mentions. An old singleton is listed only if it
        starts a new chain.
        """
        both = pd.DataFrame(
            {"item": model_chains(self.before).chain, "new": model_chains(self.after).chain}
        )
        shared = both[both.min(axis=1) >= 0].value_counts().rename("kept").reset_index()
        heirs = shared.sort_values(["kept", "new"], ascending=[False, True]).drop_duplicates("item")
        old = both["item"][both["item"] >= 0].value_counts().rename("mentions").reset_index()
        table = old.merge(heirs, on="item", how="left").fillna({"kept": 0, "new": -2})
        size = both["new"].value_counts().reindex(table["new"], fill_value=0).to_numpy()
        table = table.assign(loses=table["mentions"] - table["kept"], gains=size - table["kept"])
        table = table.astype("int64").assign(moved=lambda rows: rows["loses"] + rows["gains"])
        listed = (table["mentions"] > 1) | (table["new"] == table["item"])
        table = table[listed & (table["moved"] > 0)]
        table = table.sort_values(["moved", "item"], ascending=[False, True])
        keys = self.before.corpus.markables[["document", "markable"]]
        return table.join(keys, on="item")[["item", *keys, "mentions", "loses", "gains"]]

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
