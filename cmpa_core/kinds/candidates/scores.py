"""Machines beside a crowd that chooses among candidates: their yeses and noes, and their votes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from cmpa_core.analysis.encoding import Encoding, encode
from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.machines.voting import PRIOR_ITEMS
from cmpa_core.analysis.scoring import Scoring
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.candidates.fit import CandidateEstimate
from cmpa_core.model.arrays import Floats, Ints, expand_runs, run_softmax
from cmpa_core.model.result import Fit

_TINY = 1e-300


class CandidateScoring(Scoring):
    """A `Scoring` in which an answer is a yes to one candidate, and a no to its rivals."""

    voting_obstacle = ""

    def counted_judgments(self, estimate: Estimate) -> Encoding:
        """With the validations, even if the fit used none. They add no candidate."""
        used = estimate.settings.validations and estimate.model.abilities
        if used or not estimate.corpus.has_validations:
            return estimate.encoding
        return self.encode(
            estimate.corpus, replace(estimate.settings, model="mpa", validations=True)
        )

    def encode(self, corpus: Corpus, settings: Settings) -> Encoding:
        """Number the judgments as the kind's fit does."""
        return encode(corpus, settings)

    def machine_decisions(self, estimate: Estimate, rows: pd.DataFrame) -> pd.DataFrame:
        """A machine's yes or no on each distinct meaning among its items' candidates."""
        candidates = estimate.encoding.decisions.candidates
        candidate, bounds = expand_runs(candidates.bounds, rows["slot"].to_numpy())
        row = np.repeat(np.arange(len(rows)), np.diff(bounds))
        meaning = self._candidate_meanings(estimate)[candidate]
        offered = pd.DataFrame(
            {
                "row": row,
                "meaning": meaning,
                "class": estimate.encoding.classes[candidates.kind[candidate]],
                "probability": estimate.chances.probability[candidate],
            }
        ).sort_values("probability", ascending=False)
        # An answer that no person proposed is one more candidate, and a false one.
        own = pd.DataFrame({"row": np.arange(len(rows)), "meaning": rows["meaning"].array})
        own["class"] = estimate.corpus.kind.classes_of(pd.Index(rows["answer"]))
        own = own[own["class"].isin(estimate.encoding.classes)].assign(probability=0.0)
        votes = pd.concat([offered, own], ignore_index=True).drop_duplicates(["row", "meaning"])
        given = rows.take(votes["row"].to_numpy())
        return votes.assign(
            machine=given["machine"].array, yes=votes["meaning"] == given["meaning"].array
        )

    def voted(self, estimate: Estimate, rows: pd.DataFrame) -> Estimate:
        people = CandidateEstimate.of(estimate)
        decisions = people.encoding.decisions
        bounds, slot = decisions.candidates.bounds, decisions.candidates.item
        meanings = self._candidate_meanings(people)
        alike = pd.Series(people.posterior.confidence).groupby([slot, meanings])
        beliefs = alike.transform("sum").clip(upper=1).to_numpy()
        evidence = np.zeros(len(slot))
        for _, own in rows.groupby("machine"):
            candidate, runs = expand_runs(bounds, own["slot"].to_numpy())
            answers = own.take(np.repeat(np.arange(len(own)), np.diff(runs)))
            pairs = answers.assign(
                yes=meanings[candidate] == answers["meaning"].array,
                belief=beliefs[candidate],
                kind=decisions.candidates.kind[candidate],
            )
            evidence[candidate] += pairs["say"].to_numpy() * _evidence(people, pairs)
        return replace(people, posterior=_moved(people, decisions.with_known(evidence, 0, 0)))

    def _candidate_meanings(self, estimate: Estimate) -> pd.Index:
        encoding = estimate.encoding
        candidates = encoding.decisions.candidates
        rows = {"item": encoding.items[candidates.item], "label": encoding.labels[candidates.label]}
        return self.meanings(pd.DataFrame(rows), lambda: estimate)


def _evidence(people: CandidateEstimate, pairs: pd.DataFrame) -> Floats:
    """What one machine adds to the scores. A row is one of its answers with one candidate.

    It has the answer's `meaning`, whether that is a `yes` to the candidate, the people's `belief`
    in the candidate's meaning, and the candidate's `kind`.
    """
    yes, kind = (pairs[name].to_numpy(np.int64) for name in ("yes", "kind"))
    belief = pairs["belief"].to_numpy()
    if not people.model.abilities:
        return yes.astype(np.float64)
    if not people.posterior.exclusive:
        if_true, if_false = (_rate(kind, yes, each, 0.5) for each in (belief, 1 - belief))
        return np.asarray(np.log(if_true / if_false))
    classes = max(len(people.encoding.classes), 2)
    right = (belief @ yes + PRIOR_ITEMS / classes) / (belief.sum() + PRIOR_ITEMS)
    usual = np.where(yes, right, (1 - right) / (classes - 1))
    return np.log(_rate(kind, pd.factorize(pairs["meaning"])[0], belief, usual))


def _rate(kind: Ints, answer: Ints, weight: Floats, usual: Floats | float) -> Floats:
    """For each row, how often the other rows of its kind have its answer, drawn towards `usual`."""
    cell = pd.factorize(kind * (int(answer.max()) + 1) + answer)[0]
    alike, total = (np.bincount(group, weight)[group] - weight for group in (cell, kind))
    return np.asarray((alike + PRIOR_ITEMS * usual) / (total + PRIOR_ITEMS))


def _moved(people: CandidateEstimate, evidence: Floats) -> Fit:
    """The people's fit, with this evidence added to each candidate."""
    decisions, fit = people.encoding.decisions, people.posterior
    bounds, slot = decisions.candidates.bounds, decisions.candidates.item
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
