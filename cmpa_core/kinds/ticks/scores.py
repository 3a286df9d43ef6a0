"""Comparing sets of ticks option by option, with true sets and with those of machines."""

from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.scoring import Scoring, accuracy_summary
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.ticks.agreement import OptionAgreement
from cmpa_core.kinds.ticks.fit import TickEstimate
from cmpa_core.kinds.ticks.labels import options_with, tick_table
from cmpa_core.kinds.ticks.options import CHOSEN
from cmpa_core.model.arrays import Floats


class OptionScoring(Scoring):
    """A `Scoring` for ticks."""

    agreement = OptionAgreement
    voting_obstacle = "Machines can vote on classes and on anaphora, but not on ratings or ticks."

    def credit(self, corpus: Corpus, rows: pd.DataFrame) -> Floats:
        """The share of the options that a set is right about."""
        true = pd.concat([corpus.gold_labels["label"], rows["gold"]]).unique()
        options = options_with(corpus.kind, pd.Index(true))
        given, wanted = (tick_table(rows[name], options) for name in ("label", "gold"))
        return np.asarray((given == wanted).mean(axis=1))

    def how_right(self, corpus: Corpus) -> str:
        return ", counted option by option"

    def gold_summary(self, estimate: Estimate) -> dict[str, Any]:
        """An option on which majority vote is tied earns half."""
        return accuracy_summary(option_credit(estimate).mean(axis=1))

    def machine_decisions(self, estimate: Estimate, rows: pd.DataFrame) -> pd.DataFrame:
        """A machine's tick or lack of one for each option of its items."""
        options = estimate.encoding.classes
        return pd.DataFrame(
            {
                "machine": rows["machine"].array.repeat(len(options)),
                "class": options[np.tile(np.arange(len(options)), len(rows))],
                "probability": TickEstimate.of(estimate).options.probability[rows["slot"]].ravel(),
                "yes": tick_table(rows["answer"], options).ravel(),
            }
        )


@once
def gold_by_option(estimate: Estimate) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two tables of items with gold × options: the gold's ticks, and the label's.

    The label's are 1 or 0, or one half where majority vote is tied. An option that only the gold
    has is never in a label.
    """
    gold, encoding = estimate.corpus.gold_labels, estimate.encoding
    gold = gold[gold["item"].isin(encoding.items)]
    names = options_with(estimate.corpus.kind, pd.Index(gold["label"])).union(encoding.classes)
    probability = TickEstimate.of(estimate).options.probability[
        np.searchsorted(encoding.items, gold["item"])
    ]
    tied = (probability == CHOSEN) & (not estimate.model.abilities)
    given = pd.DataFrame((probability > CHOSEN) + tied / 2, gold["item"], encoding.classes)
    wanted = pd.DataFrame(tick_table(gold["label"], names), gold["item"], names)
    return wanted, given.reindex(columns=names, fill_value=0.0)


def option_credit(estimate: Estimate) -> Floats:
    """Items with gold × options: 1 where the label is right about the option."""
    wanted, given = gold_by_option(estimate)
    return np.asarray(1 - abs(wanted.to_numpy(np.float64) - given.to_numpy()))


SCORING = OptionScoring
