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
from scipy.special import expit

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.matching import candidate_meanings, matched
from cmpa_core.analysis.machines.mistakes import mistake_table
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.candidates.fit import CandidateEstimate
from cmpa_core.model.arrays import Floats, Ints, expand_runs, run_softmax
from cmpa_core.model.result import Fit

# So many imagined items stand behind each rate: a machine with few real ones has little say, and
# two machines are taken to err together until their shared items show otherwise.
_PRIOR_ITEMS = 10
_TINY = 1e-300

AnyFit = TypeVar("AnyFit", bound=Fitted)


def voting_obstacle(corpus: Corpus) -> str:
    """Why machines cannot vote on this kind of label; empty if they can."""
    if corpus.kind.scale or corpus.kind.by_option:
        return "Machines can vote on classes and on anaphora, but not on ratings or ticks."
    return ""


def with_machine_votes(people: AnyFit) -> AnyFit:
    """A fit of people after the machines have voted, or with a note that they cannot."""
    if obstacle := voting_obstacle(people.corpus):
        receipt = people.encoding.receipt.noting(obstacle)
        encoding = replace(people.encoding, receipt=receipt)
        return replace(people, estimate=replace(people.estimate, encoding=encoding))
    voted = replace(CandidateEstimate.of(people.estimate), posterior=_voted(people))
    return replace(people, estimate=voted, before_machines=people.estimate)


def _voted(people: Fitted) -> Fit:
    decisions, fit = people.encoding.decisions, CandidateEstimate.of(people.estimate).posterior
    bounds, slot = decisions.candidates.bounds, decisions.candidates.item
    evidence = np.zeros(len(slot))
    for _, rows in _with_says(people).groupby("machine"):
        candidate, runs = expand_runs(bounds, rows["slot"].to_numpy())
        answers = rows.take(np.repeat(np.arange(len(rows)), np.diff(runs)))
        evidence[candidate] += answers["say"].to_numpy() * _evidence(people, candidate, answers)
    evidence = decisions.with_known(evidence, 0, 0)
    voted = np.isin(slot, slot[evidence != 0])
    if not people.model.abilities:
        votes = decisions.annotations + evidence
        shares = np.where(voted, votes / np.bincount(slot, votes)[slot], fit.probability)
        return replace(fit, probability=shares, confidence=shares, score=np.log(shares + _TINY))
    score = fit.score + evidence
    probability = run_softmax(score, bounds) if fit.exclusive else expit(score)
    if fit.exclusive:
        score -= np.logaddexp.reduceat(score, bounds[:-1])[slot]
    return replace(
        fit,
        score=np.where(voted, score, fit.score),
        probability=np.where(voted, probability, fit.probability),
        confidence=np.where(voted, _confidence(fit, evidence, slot), fit.confidence),
    )


def _confidence(fit: Fit, evidence: Floats, slot: Ints) -> Floats:
    """The people's confidence, moved by the evidence. Any share for no candidate stays as it is."""
    # Without one true label, an answer is both a yes and a no, and must not count twice.
    moved = fit.confidence * np.exp(evidence if fit.exclusive else evidence / 2)
    elsewhere = (1 - np.bincount(slot, fit.confidence)).clip(0)
    return np.asarray(moved / np.maximum(np.bincount(slot, moved) + elsewhere, _TINY)[slot])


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
            shrunk = (measured + _PRIOR_ITEMS) / (pair["items"] + _PRIOR_ITEMS)
            together.loc[pair["first"], pair["second"]] = shrunk
            together.loc[pair["second"], pair["first"]] = shrunk
    voices = together.to_numpy() @ (codes[kept] >= 0)
    rows = rows[rows["machine"].isin(names)]
    machine = names.get_indexer(pd.Index(rows["machine"]))
    return rows.assign(say=1 / voices[machine, sheet.columns.get_indexer(pd.Index(rows["slot"]))])


def _evidence(people: Fitted, candidate: Ints, answers: pd.DataFrame) -> Floats:
    """What one machine's answers add to the scores of these candidates; a row of each is a pair."""
    meanings, beliefs = candidate_meanings(people)
    meaning, belief = meanings[candidate], beliefs[candidate]
    yes = np.asarray(meaning == answers["meaning"].array, np.int64)
    if not people.model.abilities:
        return yes.astype(np.float64)
    kind = people.encoding.decisions.candidates.kind[candidate].astype(np.int64)
    if not CandidateEstimate.of(people.estimate).posterior.exclusive:
        if_true, if_false = (_rate(kind, yes, each, 0.5) for each in (belief, 1 - belief))
        return np.asarray(np.log(if_true / if_false))
    classes = max(len(people.encoding.classes), 2)
    right = (belief @ yes + _PRIOR_ITEMS / classes) / (belief.sum() + _PRIOR_ITEMS)
    usual = np.where(yes, right, (1 - right) / (classes - 1))
    return np.log(_rate(kind, pd.factorize(answers["meaning"])[0], belief, usual))


def _rate(kind: Ints, answer: Ints, weight: Floats, usual: Floats | float) -> Floats:
    """For each row, how often the other rows of its kind have its answer, drawn towards `usual`."""
    cell = pd.factorize(kind * (int(answer.max()) + 1) + answer)[0]
    alike, total = (np.bincount(group, weight)[group] - weight for group in (cell, kind))
    return np.asarray((alike + _PRIOR_ITEMS * usual) / (total + _PRIOR_ITEMS))
