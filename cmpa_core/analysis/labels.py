"""Each markable's label, how sure it is, and the table of all candidates."""

from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted, markable_keys
from cmpa_core.core.errors import InputError
from cmpa_core.core.memo import once
from cmpa_core.kinds.anaphora.team_chains import match_gold
from cmpa_core.kinds.candidates.support import confidence_of, support_of
from cmpa_core.kinds.ticks.options import option_credit, options_of
from cmpa_core.model.arrays import Flags, Floats, Ints, group_sum, run_softmax
from cmpa_core.variants import scale_variant

DEFAULT_THRESHOLD = 0.5
_TIE = 1e-9  # in log-odds; rounding errors from the order of summation are smaller


class Winners(NamedTuple):
    """For each slot: its best candidate, whether another is as good, and the lead in log-odds."""

    candidate: Ints
    tie: Flags
    lead: Floats


@once
def winners(fitted: Fitted) -> Winners:
    """The best candidate of each markable.

    A tie goes to the first label in sorted order. In anaphora that would always favour DN, so a
    checksum of the markable's id and the label decides instead.
    """
    candidates, score = fitted.encoding.decisions.candidates, fitted.posterior.score
    starts = candidates.bounds[:-1]
    best = np.maximum.reduceat(score, starts)
    leaders = np.flatnonzero(score >= best[candidates.item] - _TIE)
    slots = candidates.item[leaders]
    tie = np.bincount(slots) > 1
    if fitted.corpus.kind.ties_by_lot and tie.any():
        lots = np.zeros(len(leaders), np.int64)
        lots[tie[slots]] = _draw_lots(fitted, leaders[tie[slots]])
        leaders = leaders[np.lexsort((lots, slots))]
    winner = leaders[np.diff(slots, prepend=-1) > 0]
    rivals = score.copy()
    rivals[winner] = -np.inf
    return Winners(winner, tie, best - np.maximum.reduceat(rivals, starts))


def _draw_lots(fitted: Fitted, tied: Ints) -> list[int]:
    candidates = fitted.encoding.decisions.candidates
    ids = markable_keys(fitted, candidates.item[tied])["markable"]
    labels = fitted.encoding.labels[candidates.label[tied]]
    return [crc32(f"{label} {name}".encode()) for name, label in zip(ids, labels, strict=True)]


@once
def exclusive_probability(fitted: Fitted) -> Floats:
    """(N,) each candidate's probability, given that its markable has exactly one reading."""
    return run_softmax(fitted.posterior.score, fitted.encoding.decisions.candidates.bounds)


@once
def label_table(fitted: Fitted) -> pd.DataFrame:
    """One row a slot, without the count of readings, which depends on a threshold."""
    encoding, (winner, tie, lead) = fitted.encoding, winners(fitted)
    candidates = encoding.decisions.candidates
    probability = fitted.posterior.probability[winner]
    confidence = confidence_of(fitted)[winner]
    annotations = np.add.reduceat(encoding.decisions.annotations, candidates.bounds[:-1])
    rank = np.empty(len(winner), np.int64)
    rank[np.lexsort((annotations, lead.round(6), confidence.round(12)))] = np.arange(len(rank)) + 1
    label = encoding.labels.take(candidates.label[winner])
    of_class = encoding.classes.take(candidates.kind[winner])
    if fitted.corpus.kind.by_option:
        of_class, tie = label, (options_of(fitted).probability == DEFAULT_THRESHOLD).any(axis=1)
    return markable_keys(fitted, np.arange(len(winner))).assign(
        **{"label": label, "class": of_class},
        probability=probability,
        confidence=confidence,
        tie=tie,
        annotations=annotations.astype(np.int64),
        review_rank=rank,
        **label_columns(fitted),
    )


@scale_variant("kinds.ratings.items")
def label_columns(fitted: Fitted) -> dict[str, Floats]:
    """Further columns for tables of labels, by slot. Only a scale has any."""
    return {}


def count_readings(fitted: Fitted, threshold: float) -> Ints:
    """For each slot, how many candidates have a probability above the threshold."""
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold is {threshold}.", "Give a number from 0 to 1.")
    if fitted.corpus.kind.by_option:
        return np.asarray((options_of(fitted).probability > threshold).sum(axis=1))
    starts = fitted.encoding.decisions.candidates.bounds[:-1]
    return np.add.reduceat(fitted.posterior.probability > threshold, starts, dtype=np.int64)


def labels_at(fitted: Fitted, threshold: float) -> pd.DataFrame:
    """The label table with `readings`."""
    table = label_table(fitted).copy(deep=False)
    readings = pd.Series(count_readings(fitted, threshold))
    if fitted.corpus.kind.scale:
        readings = pd.Series(pd.NA, readings.index, "Int64")
    table.insert(list(table.columns).index("review_rank"), "readings", readings)
    return table


@once
def candidate_table(fitted: Fitted) -> pd.DataFrame:
    """One row a candidate, in the model's order."""
    encoding = fitted.encoding
    candidates, votes = encoding.decisions.candidates, encoding.decisions.votes
    checks = votes.where(votes.validation)
    agreements, disagreements = (
        group_sum(checks.candidate, side, len(candidates)).astype(np.int64)
        for side in (checks.agree, ~checks.agree)
    )
    return markable_keys(fitted, candidates.item).assign(
        **{
            "label": encoding.labels.take(candidates.label),
            "class": encoding.classes.take(candidates.kind),
        },
        probability=fitted.posterior.probability,
        annotations=encoding.decisions.annotations.astype(np.int64),
        agreements=agreements,
        disagreements=disagreements,
        support=support_of(fitted).share,
    )


def gold_accuracy(fitted: Fitted) -> tuple[float, int]:
    """How many labels equal the gold label, and how many labelled markables have one.

    A set of ticks counts by the share of options that it is right about.
    """
    if fitted.corpus.kind.by_option:
        credit = option_credit(fitted)
        return float(credit.mean(axis=1).sum()), len(credit)
    gold = fitted.corpus.gold_labels.rename(columns={"label": "gold"})
    both = label_table(fitted)[["item", "label"]].merge(gold, on="item")
    return int(match_gold(fitted.corpus, both).sum()), len(both)


@scale_variant("kinds.ratings.gold")
def gold_summary(fitted: Fitted) -> dict[str, float | None]:
    """The `accuracy` and the number of `gold_markables`; nothing without gold."""
    right, with_gold = gold_accuracy(fitted)
    return {"accuracy": right / with_gold, "gold_markables": with_gold} if with_gold else {}
