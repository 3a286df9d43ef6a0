"""Sets of ticks against gold and against hidden answers, scored option by option."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.evaluation.gold import interval_of_mean
from cmpa_core.evaluation.measures import Measures
from cmpa_core.evaluation.result import Evaluation
from cmpa_core.kinds.ticks.fit import TickEstimate
from cmpa_core.kinds.ticks.labels import tick_table
from cmpa_core.kinds.ticks.scores import gold_by_option, option_credit
from cmpa_core.model.arrays import Flags, Floats, Ints

NOT_TICKED = "not ticked"


class OptionMeasures(Measures):
    """`Measures` in which a set earns the share of the options that it is right about."""

    def marks(self, analysis: Analysis) -> Floats:
        return option_credit(analysis.estimate)

    def count_right(self, credit: Floats) -> int:
        """The sets that are wholly right."""
        return int((credit == 1).sum())

    def interval(self, credit: Floats) -> tuple[float, float]:
        return interval_of_mean(credit)

    def class_counts(self, analysis: Analysis) -> dict[str, pd.Series]:
        wanted, given = gold_by_option(analysis.estimate)
        counts = {"wanted": wanted.sum(), "given": given.sum(), "hits": (given * wanted).sum()}
        used = (counts["wanted"] + counts["given"]) > 0
        return {name: each[used] for name, each in counts.items()}

    def confusions(self, analysis: Analysis) -> pd.DataFrame:
        """A missed option, or one too many, meets `NOT_TICKED`."""
        wanted, given = gold_by_option(analysis.estimate)
        given = given > 0.5
        rows = [
            (gold, label, gold == label, int(count))
            for name in wanted
            for gold, label, count in (
                (name, name, (wanted[name] & given[name]).sum()),
                (name, NOT_TICKED, (wanted[name] & ~given[name]).sum()),
                (NOT_TICKED, name, (~wanted[name] & given[name]).sum()),
            )
            if count
        ]
        table = pd.DataFrame(rows, columns=["gold_class", "class", "right", "markables"])
        return table.astype({"right": "bool", "markables": "int64"})

    def predict(self, analysis: Analysis, hidden: pd.DataFrame) -> pd.DataFrame:
        """A `hit` is the share of an answer's options that were foreseen."""
        estimate, (slots, ticked) = TickEstimate.of(analysis.estimate), _ticks(analysis, hidden)
        chance = estimate.options.probability[slots]
        if estimate.model.abilities:
            abilities = estimate.posterior.crowd_estimates.abilities.estimate
            abilities = np.vstack([abilities, abilities.mean(axis=0)])  # for someone not yet seen
            names = pd.Index(hidden["annotator"].astype("str"))
            who = estimate.encoding.annotators.get_indexer(names)
            sensitivity, specificity = np.hsplit(abilities[who], 2)
            chance = chance * sensitivity + (1 - chance) * (1 - specificity)
        hit = np.where(chance == 0.5, 0.5, (chance > 0.5) == ticked)
        return pd.DataFrame({"hit": hit.mean(axis=1), "brier": _brier(chance, ticked)})

    def support_briers(self, analysis: Analysis, hidden: pd.DataFrame) -> tuple[float, float]:
        estimate, (slots, ticked) = TickEstimate.of(analysis.estimate), _ticks(analysis, hidden)
        support, shares = estimate.options.support.share[slots], estimate.options.shares[slots]
        return float(_brier(support, ticked).mean()), float(_brier(shares, ticked).mean())


def _ticks(analysis: Analysis, hidden: pd.DataFrame) -> tuple[Ints, Flags]:
    encoding = analysis.encoding
    slots = np.searchsorted(encoding.items, hidden["item"].to_numpy())
    return slots, tick_table(hidden["label"], encoding.classes)


def _brier(chance: Floats, ticked: Flags) -> Floats:
    return np.asarray(2 * ((chance - ticked) ** 2).mean(axis=1))


class OptionEvaluation(Evaluation):
    """An `Evaluation` whose classes are the options."""

    _measures = OptionMeasures()
    _achievement = "is right about {accuracy} of the options of {items}"


EVALUATION = OptionEvaluation
