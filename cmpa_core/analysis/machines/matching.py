"""Machines' labels set beside those of a fit of people alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.kinds.anaphora.chains import model_chains, pointers
from cmpa_core.model.arrays import Flags, Floats, Ints

SURE = 0.9
"""From this confidence, a crowd of two or more that is not split counts as sure."""


def people_only(fitted: Fitted) -> Fitted:
    """The fit before any machine voted, which is what machines are measured against."""
    return fitted if fitted.before_machines is None else _unvoted(fitted)


@once
def _unvoted(fitted: Fitted) -> Fitted:
    assert fitted.before_machines is not None
    settings = replace(fitted.settings, machines_vote=False)
    return replace(
        fitted, estimate=replace(fitted.before_machines, settings=settings), before_machines=None
    )


def meanings(fitted: Fitted, labels: pd.DataFrame) -> pd.Index:
    """Each row's `label` for its `item`, spelled so that labels that agree are equal.

    Two links agree if they lead into the same chain of the fit. Other labels stay as they are.
    """
    spelled = np.array(labels["label"], dtype=object)
    if fitted.corpus.kind.has_chains and len(links := pointers(fitted.corpus, labels)):
        antecedent = links["antecedent"].to_numpy()
        chain = np.where(antecedent >= 0, model_chains(fitted.estimate).chain[antecedent], -1)
        names = links["name"].where(chain < 0, " " + pd.Series(chain, links.index).astype("str"))
        split = links["split"].to_numpy()
        spelled[links["row"][~split]] = "DO(" + names[~split] + ")"
        for row, several in names[split].groupby(links["row"][split]):
            spelled[int(str(row))] = f"DO({','.join(sorted(set(several)))})"
    return pd.Index(pd.array(spelled, dtype="str"))


def slots_of(fitted: Fitted, items: "pd.Series[int]") -> Ints:
    """Each item's slot; -1 for one that no person judged, or that the corpus lacks."""
    return pd.Index(fitted.encoding.items).get_indexer(pd.Index(items))


def sure_slots(fitted: Fitted) -> Flags:
    """Where the crowd is sure of its label."""
    labels = fitted.estimate.labels
    sure = (labels["confidence"] >= SURE) & (labels["annotations"] > 1)
    return np.asarray(sure.to_numpy() & ~fitted.estimate.contested())


@once
def matched(fitted: Fitted) -> pd.DataFrame:
    """A row for each machine's label on an item that people judged, by machine.

    The columns are `machine`, `item`, `slot`, `document`, `markable`, the machine's `answer` and
    its `meaning`, the people's `label` and its `confidence`, whether the two `agree`, and whether
    the crowd is `sure`, `contested` or at a `tie`. Ratings also have the machine's `offset` from
    the item's value, and agree too if that is within the scale's tolerance.
    """
    fitted = people_only(fitted)
    rows = fitted.corpus.machines
    rows = rows.assign(slot=slots_of(fitted, rows["item"]))
    rows = rows[rows["slot"] >= 0].reset_index(drop=True)
    slot, labels = rows["slot"].to_numpy(), fitted.estimate.labels
    meaning = meanings(fitted, rows)
    table = rows[["machine", "item", "slot", "document", "markable"]].assign(
        answer=rows["label"],
        meaning=meaning,
        label=labels["label"].array[slot],
        confidence=labels["confidence"].to_numpy()[slot],
        agree=meaning == meanings(fitted, labels)[slot],
        sure=sure_slots(fitted)[slot],
        contested=fitted.estimate.contested()[slot],
        tie=labels["tie"].to_numpy()[slot],
    )
    if scale := fitted.corpus.kind.scale:
        answer, label = (scale.values_of(table[name]) for name in ("answer", "label"))
        table["offset"] = offset = answer - labels["value"].to_numpy()[slot]
        table["agree"] = (answer == label) | (abs(offset) <= scale.tolerance)
    return table


def disputed_slots(fitted: Fitted) -> Flags:
    """Where some machine differs from a sure crowd."""
    disputed = np.zeros(len(fitted.encoding.items), bool)
    if fitted.corpus.machine_names:
        disputed[slots_of(fitted, disputes(fitted)["item"])] = True
    return disputed


def disputes(fitted: Fitted, machine: str | None = None) -> pd.DataFrame:
    """Where this machine, or any, differs from a sure crowd; the surest first.

    A rating must be a whole step off, since a value may lie between two points.
    """
    rows = matched(fitted)
    rows = rows[rows["sure"] & ~rows["agree"]]
    if machine is not None:
        rows = rows[rows["machine"] == machine]
    if scale := fitted.corpus.kind.scale:
        rows = rows[rows["offset"].abs() >= 2 * scale.tolerance]
    rows = rows[["machine", "item", "document", "markable", "answer", "label", "confidence"]]
    return rows.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)


@once
def candidate_meanings(fitted: Fitted) -> tuple[pd.Index, Floats]:
    """(N,) each candidate's meaning, and the confidence in that meaning on its item."""
    encoding = fitted.encoding
    candidates = encoding.decisions.candidates
    labels = {"item": encoding.items[candidates.item], "label": encoding.labels[candidates.label]}
    meaning = meanings(fitted, pd.DataFrame(labels))
    alike = pd.Series(fitted.estimate.chances.confidence).groupby([candidates.item, meaning])
    return meaning, alike.transform("sum").clip(upper=1).to_numpy()
