"""Sets of ticks against gold and against hidden answers, scored option by option."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.kinds.ticks.fit import TickEstimate
from cmpa_core.kinds.ticks.labels import tick_table
from cmpa_core.kinds.ticks.options import OptionFit, gold_by_option
from cmpa_core.model.arrays import Flags, Floats, Ints

NOT_TICKED = "not ticked"


def option_counts(analysis: Analysis) -> dict[str, pd.Series]:
    """For each option, the items where it is `wanted` by the gold, `given`, and both (`hits`)."""
    wanted, given = gold_by_option(analysis.estimate, options_of(analysis))
    counts = {"wanted": wanted.sum(), "given": given.sum(), "hits": (given * wanted).sum()}
    return {name: each[(counts["wanted"] + counts["given"]) > 0] for name, each in counts.items()}


def option_confusions(analysis: Analysis) -> pd.DataFrame:
    """The columns of `confusions`. A missed option, or one too many, meets `NOT_TICKED`."""
    wanted, given = gold_by_option(analysis.estimate, options_of(analysis))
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


def predict_ticks(analysis: Analysis, hidden: pd.DataFrame) -> pd.DataFrame:
    """For each hidden answer, the share of its options that were foreseen (`hit`), and the mean
    `brier` score of their yeses and noes."""
    slots, ticked = _ticks(analysis, hidden)
    chance = options_of(analysis).probability[slots]
    if analysis.model.abilities:
        abilities = options_of(analysis).fit.crowd_estimates.abilities.estimate
        abilities = np.vstack([abilities, abilities.mean(axis=0)])  # for someone not seen before
        who = analysis.encoding.annotators.get_indexer(pd.Index(hidden["annotator"].astype("str")))
        sensitivity, specificity = np.hsplit(abilities[who], 2)
        chance = chance * sensitivity + (1 - chance) * (1 - specificity)
    hit = np.where(chance == 0.5, 0.5, (chance > 0.5) == ticked)
    return pd.DataFrame({"hit": hit.mean(axis=1), "brier": _brier(chance, ticked)})


def support_and_share_scores(analysis: Analysis, hidden: pd.DataFrame) -> tuple[float, float]:
    """The Brier scores on the hidden answers of the options' support, and of their plain shares."""
    slots, ticked = _ticks(analysis, hidden)
    support, shares = options_of(analysis).support.share[slots], options_of(analysis).shares[slots]
    return float(_brier(support, ticked).mean()), float(_brier(shares, ticked).mean())


def _ticks(analysis: Analysis, hidden: pd.DataFrame) -> tuple[Ints, Flags]:
    encoding = analysis.encoding
    slots = np.searchsorted(encoding.items, hidden["item"].to_numpy())
    return slots, tick_table(hidden["label"], encoding.classes)


def _brier(chance: Floats, ticked: Flags) -> Floats:
    return np.asarray(2 * ((chance - ticked) ** 2).mean(axis=1))


def options_of(analysis: Analysis) -> OptionFit:
    return TickEstimate.of(analysis.estimate).options


def option_credit(analysis: Analysis) -> np.ndarray:
    """Items with gold × options: 1 where the label is right about the option."""
    wanted, given = gold_by_option(analysis.estimate, options_of(analysis))
    return np.asarray(1 - abs(wanted.to_numpy(np.float64) - given.to_numpy()))
