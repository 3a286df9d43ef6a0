"""A machine's labels for the items that no person judged."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.matching import matched
from cmpa_core.analysis.questions import Analyses
from cmpa_core.analysis.wording import counted
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding, by_question
from cmpa_core.core.memo import once
from cmpa_core.review.curation import Curation

FEWEST_CHECKED = 10
"""A machine needs so many items in common with people before its labels can have a confidence."""
_PRIOR_ITEMS = 2  # as in Laplace's rule


def filling_obstacle(fitted: Fitted, machine: str) -> str:
    """Why this machine cannot fill in labels; empty if it can."""
    if machine not in fitted.corpus.machine_names:
        return f"The corpus has no machine {machine!r}."
    if isinstance(fitted, Analyses):
        answered = [it for it in fitted.parts.values() if machine in it.corpus.machine_names]
        return next(filter(None, (filling_obstacle(it, machine) for it in answered)), "")
    if (checked := int((matched(fitted)["machine"] == machine).sum())) < FEWEST_CHECKED:
        return (
            f"People judged only {checked} of the {fitted.corpus.kind.noun}s that {machine} "
            f"labelled, and {FEWEST_CHECKED} are needed to say how far it can be trusted."
        )
    return ""


def check_can_fill(fitted: Fitted, machine: str) -> None:
    """Raise any `filling_obstacle` as an `InputError`."""
    if obstacle := filling_obstacle(fitted, machine):
        known = ", ".join(fitted.corpus.machine_names) or "none"
        raise InputError(obstacle, f"Choose another, or none. The machines are: {known}.")


@once
def unjudged_labels(curation: Curation) -> pd.DataFrame:
    """The labels of the machine `fill_from`, where there is no judgment, verdict or control.

    Args:
        curation: One in which a machine is chosen.

    Returns:
        `item` (-1 if the corpus lacks it), `document`, `markable`, `label`, `class`, whether the
            label is `usable`, and its `confidence`: how often the machine's answers of that class
            matched the crowd's label. A label that no person could have given is not usable.

    Raises:
        InputError: If there is no such machine, or people checked too few of its labels.
    """
    fitted, machine = curation.analysis, curation.fill_from or ""
    corpus, kind = fitted.corpus, fitted.corpus.kind
    check_can_fill(fitted, machine)
    rows = corpus.machines[corpus.machines["machine"] == machine]
    hidden = np.flatnonzero(~curation.applies)
    free = ~rows["item"].isin(np.r_[hidden, curation.labels["item"], corpus.controls["item"]])
    free &= fitted.scoring.fillable(corpus, rows)
    rows = rows.loc[free, ["item", "document", "markable", "label"]].reset_index(drop=True)
    rows["class"] = kind.classes_of(pd.Index(rows["label"]))
    return rows.assign(
        usable=fitted.scoring.usable(fitted.estimate, rows),
        confidence=_confidence(fitted, machine, rows["label"]),
    )


def _confidence(fitted: Fitted, machine: str, labels: "pd.Series[str]") -> "pd.Series[float]":
    def groups(given: "pd.Series[str]") -> pd.Index:
        return fitted.scoring.trust_groups(fitted.corpus, pd.Index(given))

    checked = matched(fitted).loc[lambda rows: rows["machine"] == machine]
    overall = (checked["agree"].sum() + _PRIOR_ITEMS / 2) / (len(checked) + _PRIOR_ITEMS)
    counts = checked["agree"].groupby(groups(checked["answer"])).agg(["sum", "size"])
    right, size = np.asarray(counts.reindex(groups(labels), fill_value=0), np.float64).T
    return pd.Series((right + _PRIOR_ITEMS * overall) / (size + _PRIOR_ITEMS), labels.index)


def filling_finding(curation: Curation) -> Finding | None:
    """What the chosen machine adds to the files of labels, if one is chosen."""
    if not curation.fill_from:
        return None
    if curation.parts:
        found = by_question(
            {q: filter(None, [filling_finding(it)]) for q, it in curation.parts.items()}
        )
        return Finding("machine_fills", " ".join(map(str, found)))
    noun, machine = curation.corpus.kind.noun, curation.fill_from
    rows = unjudged_labels(curation)
    if rows.empty:
        text = f"The machine {machine} labelled no {noun} that people did not, and so adds nothing."
        return Finding("nothing_to_fill", text)
    usable = int(rows["usable"].sum())
    text = f"The machine {machine} labels {counted(usable, noun)} that no person judged."
    if unusable := len(rows) - usable:
        text += f" Its labels on {unusable:,} more are none that a person could give."
    return Finding("machine_fills", text)
