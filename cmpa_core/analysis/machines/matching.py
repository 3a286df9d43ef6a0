"""Machines' labels set beside those of a fit of people alone, and the mistakes that they share.

A mistake is a label that differs from the crowd's.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import counted
from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import Flags, Ints, ratio

SURE = 0.9
"""From this confidence, a crowd of two or more that is not split counts as sure."""
_UNANSWERED, _RIGHT = -2, -1


def people_only(fitted: Fitted) -> Fitted:
    """The fit before any machine voted, which is what machines are measured against."""
    return fitted if fitted.before_machines is None else _unvoted(fitted)


@once
def _unvoted(fitted: Fitted) -> Fitted:
    assert fitted.before_machines is not None
    settings = replace(fitted.settings, machines_vote=False)
    estimate = replace(fitted.before_machines, settings=settings)
    return replace(fitted, estimate=estimate, before_machines=None)


def meanings(fitted: Fitted, labels: pd.DataFrame) -> pd.Index:
    """Each row's `label` for its `item`, spelled so that labels that agree are equal."""
    return fitted.scoring.meanings(labels, lambda: fitted.estimate)


def slots_of(fitted: Fitted, items: "pd.Series[int]") -> Ints:
    """Each item's slot; -1 for one that no person judged, or that the corpus lacks."""
    return pd.Index(fitted.encoding.items).get_indexer(pd.Index(items))


@once
def matched(fitted: Fitted) -> pd.DataFrame:
    """A row for each machine's label on an item that people judged, by machine.

    The columns are `machine`, `item`, `slot`, `document`, `markable`, the machine's `answer` and
    its `meaning`, the people's `label` and its `confidence`, whether the two `agree`, whether the
    crowd is `sure`, `contested` or at a `tie`, and those that `Scoring.beside_crowd` adds.
    """
    fitted = people_only(fitted)
    rows = fitted.corpus.machines
    rows = rows.assign(slot=slots_of(fitted, rows["item"]))
    rows = rows[rows["slot"] >= 0].reset_index(drop=True)
    slot, labels, contested = (
        rows["slot"].to_numpy(),
        fitted.estimate.labels,
        fitted.estimate.contested(),
    )
    sure = (labels["confidence"] >= SURE) & (labels["annotations"] > 1) & ~contested
    meaning = meanings(fitted, rows)
    table = rows[["machine", "item", "slot", "document", "markable"]].assign(
        answer=rows["label"],
        meaning=meaning,
        label=labels["label"].array[slot],
        confidence=labels["confidence"].to_numpy()[slot],
        agree=meaning == meanings(fitted, labels)[slot],
        sure=sure.to_numpy()[slot],
        contested=contested[slot],
        tie=labels["tie"].to_numpy()[slot],
    )
    return fitted.scoring.beside_crowd(fitted.estimate, table)


def disputed_slots(fitted: Fitted) -> Flags:
    """Where some machine differs from a sure crowd."""
    disputed = np.zeros(len(fitted.encoding.items), bool)
    if fitted.corpus.machine_names:
        disputed[slots_of(fitted, disputes(fitted)["item"])] = True
    return disputed


def disputes(fitted: Fitted, machine: str | None = None) -> pd.DataFrame:
    """Where this machine, or any, clearly differs from a sure crowd; the surest first."""
    rows = matched(fitted)
    rows = rows[rows["sure"] & rows["apart"]]
    if machine is not None:
        rows = rows[rows["machine"] == machine]
    rows = rows[["machine", "item", "document", "markable", "answer", "label", "confidence"]]
    return rows.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)


@once
def mistake_table(fitted: Fitted) -> pd.DataFrame:
    """One row a pair of machines; `Analysis.machine_mistakes` describes the columns."""
    names = pd.Index(fitted.corpus.machine_names, dtype="str")
    rows = matched(fitted)
    rows = rows[~rows["tie"]]
    answer = pd.factorize(rows["mistake"])[0]
    sheet = np.full((len(names), len(fitted.encoding.items)), _UNANSWERED, np.int32)
    sheet[names.get_indexer(pd.Index(rows["machine"])), rows["slot"]] = np.where(
        rows["agree"], _RIGHT, answer
    )
    first, second = np.triu_indices(len(names), 1)
    counts = np.zeros((5, len(first)), np.int64)
    for pair, (one, other) in enumerate(zip(first, second, strict=True)):
        a, b = sheet[[one, other]][:, (sheet[[one, other]] != _UNANSWERED).all(axis=0)]
        cases = (a >= 0, b >= 0, (a >= 0) | (b >= 0), (a >= 0) & (a == b))
        counts[:, pair] = [len(a), *(int(each.sum()) for each in cases)]
    items, of_first, of_second, either, same = counts
    one_errs, other_errs = ratio(of_first, items), ratio(of_second, items)
    spread = np.sqrt(one_errs * (1 - one_errs) * other_errs * (1 - other_errs))
    table = pd.DataFrame(
        {
            "first": names[first],
            "second": names[second],
            "items": items,
            "either_wrong": either,
            "same_mistake": same,
            "by_chance": one_errs * other_errs * items,
            "overlap": ratio(same, either),
            "correlation": ratio(ratio(same, items) - one_errs * other_errs, spread),
        }
    )
    return table.sort_values("overlap", ascending=False, kind="stable", ignore_index=True)


def mistakes_finding(fitted: Fitted) -> Finding | None:
    """Which two machines are most alike in their mistakes, if there are two."""
    pairs = mistake_table(fitted)
    if pairs.empty:
        return None
    top, noun = pairs.to_dict("records")[0], fitted.corpus.kind.noun
    if not top["same_mistake"]:
        return Finding("no_shared_mistakes", "No two machines make the same mistake.")
    return Finding(
        "shared_mistakes",
        f"{top['first']} and {top['second']} are the most alike: they "
        f"{fitted.scoring.erring_alike} on {top['same_mistake']:,} of the "
        f"{counted(top['either_wrong'], noun)} on which either differs from the crowd. Unrelated "
        f"machines would share at most about {top['by_chance']:,.0f}.",
    )
