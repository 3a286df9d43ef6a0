"""Letting machines vote, so that those who err together count about once.

People are fitted first, alone. A machine's answer then adds its log-likelihood ratio to each
candidate, as measured against the people's labels on the other items. On each item that evidence is
divided by the machine's summed error correlation with all the machines that answered, itself
included: n machines with the same mistakes have 1/n of a say each, and unrelated ones a whole say.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.matching import matched, mistake_table
from cmpa_core.analysis.wording import counted
from cmpa_core.core.findings import Finding

PRIOR_ITEMS = 10
"""So many imagined items stand behind each rate: a machine with few real ones has little say, and
two machines are taken to err together until their shared items show otherwise."""

AnyFit = TypeVar("AnyFit", bound=Fitted)


def with_machine_votes(people: AnyFit) -> AnyFit:
    """A fit of people after the machines have voted, or with a note that they cannot."""
    estimate = people.estimate
    if obstacle := people.scoring.voting_obstacle:
        receipt = estimate.encoding.receipt.noting(Finding("machines_cannot_vote", obstacle))
        encoding = replace(estimate.encoding, receipt=receipt)
        return replace(people, estimate=replace(estimate, encoding=encoding))
    voted = people.scoring.voted(estimate, _with_says(people))
    return replace(people, estimate=voted, before_machines=estimate)


def _with_says(people: Fitted) -> pd.DataFrame:
    """The rows of `matched` without those of exact copies, each with its `say` from 0 to 1."""
    rows = matched(people)
    if rows.empty:
        return rows
    sheet = rows.pivot(index="machine", columns="slot", values="meaning")
    codes = pd.factorize(sheet.to_numpy().ravel())[0].reshape(sheet.shape)
    kept = np.sort(np.unique(codes, axis=0, return_index=True)[1])
    names = sheet.index[kept]
    together = pd.DataFrame(1.0, names, names)
    for pair in mistake_table(people).to_dict("records"):
        if pair["first"] in names and pair["second"] in names:
            # A machine that never errs has no correlation, and is taken to add nothing new.
            measured = np.nan_to_num(pair["correlation"], nan=1.0).clip(0, 1) * pair["items"]
            shrunk = (measured + PRIOR_ITEMS) / (pair["items"] + PRIOR_ITEMS)
            together.loc[pair["first"], pair["second"]] = shrunk
            together.loc[pair["second"], pair["first"]] = shrunk
    voices = together.to_numpy() @ (codes[kept] >= 0)
    rows = rows[rows["machine"].isin(names)]
    machine = names.get_indexer(pd.Index(rows["machine"]))
    return rows.assign(say=1 / voices[machine, sheet.columns.get_indexer(pd.Index(rows["slot"]))])


def voting_finding(fitted: Fitted) -> Finding:
    """Whether machines voted, and how many labels that changed."""
    if fitted.before_machines is None:
        text = "Machines did not vote, so they changed no label and no figure about a person."
        return Finding("machines_did_not_vote", text)
    before, after = (each.labels["label"] for each in (fitted.before_machines, fitted.estimate))
    changed = f"{int((before != after).sum()):,} of {counted(len(after), 'label')}"
    return Finding("machines_voted", f"Machines voted, and changed {changed}.")
