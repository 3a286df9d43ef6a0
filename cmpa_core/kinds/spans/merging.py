"""From the fit of the candidates to spans: which places hold one, of which type, and how long.

Boundaries have a small model of their own. Whoever marks a true span gives its true boundaries with
a chance that is their own, and otherwise one of a few wrong ones.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import exp, prod
from typing import NamedTuple, TypeVar

import numpy as np

from cmpa_core.kinds.spans.matching import overlapping
from cmpa_core.kinds.spans.notation import Span
from cmpa_core.kinds.spans.places import Place, Sheet, Text, go_together
from cmpa_core.model.inference.confidence import design_effect, shared_errors
from cmpa_core.model.result import Fit

KEPT = 1 / 3
"""A span adds to the expected F1 if its chance is over half that F1, and crowds reach about 2/3."""
LEAST_SHARED = 1 / 4
"""The correlation of people's errors that a confidence allows for at least. A mistake that all
readers of a text share cannot be measured without gold, and in marking spans many are shared."""
_WRONG_BOUNDARIES = 3  # the start, the end, or both
_LEAST_WEIGHT = 0.1  # so that even the worst annotator's boundary beats one that nobody gave
_BORROWED = 4  # spans' worth of the crowd's precision that each annotator starts with
_ROUNDS = 4

Key = TypeVar("Key")
Bounds = tuple[int, int]


class Reading(NamedTuple):
    """What a place holds: the chance that it is `present`, and that of each type and boundary."""

    present: float
    types: Mapping[str, float]
    bounds: Mapping[Bounds, float]

    @property
    def best(self) -> Span:
        start, end = max(self.bounds, key=self.bounds.__getitem__)
        return Span(start, end, max(self.types, key=self.types.__getitem__))

    def confidence(self, span: Span) -> float:
        """That this very span is right."""
        return self.types.get(span.type, 0) * self.bounds.get(span[:2], 0)


def _shares(scores: Mapping[Key, float], others: float) -> dict[Key, float]:
    """A softmax, beside so many `others` with a score of 0."""
    top = max(0, *scores.values())
    odds = {key: exp(score - top) for key, score in scores.items()}
    total = sum(odds.values()) + others * exp(-top)
    return {key: each / total for key, each in odds.items()}


@dataclass(frozen=True, eq=False)
class Merger:
    """Reads the spans off a fit. Without `abilities`, it counts votes."""

    sheet: Sheet
    fit: Fit
    abilities: bool
    least_shared: float = 0

    def readings(self, slot: int, without: int = -1) -> list[Reading]:
        """One for each place of a text. `without` is an answer to leave out."""
        text = self.sheet.texts[slot]
        return [self._reading(slot, place, without) for place in text.places]

    def label(self, slot: int, readings: list[Reading]) -> list[Span]:
        """The likely spans. Of two that overlap the surer stays, unless people nest them."""
        text = self.sheet.texts[slot]
        if text.control is not None:
            return text.control
        sure: dict[Span, float] = defaultdict(float)
        for each in readings:
            if each.present > (KEPT if self.abilities else 1 / 2):
                sure[each.best] = max(sure[each.best], each.present * max(each.bounds.values()))
        rivals = defaultdict(set)
        for one, other in overlapping(sure):
            if not go_together(text.marked, one, other):
                rivals[one].add(other)
                rivals[other].add(one)
        kept: set[Span] = set()
        for span in sorted(sure, key=lambda it: (-round(sure[it], 12), it)):
            if not rivals[span] & kept:
                kept.add(span)
        return sorted(kept)

    def _reading(self, slot: int, place: Place, without: int) -> Reading:
        text = self.sheet.texts[slot]
        if text.control is not None and (true := place.spans[0]) in text.control:
            return Reading(1, {true.type: 1}, {true[:2]: 1})
        votes = {span: text.marked[span] - {without} for span in place.spans}
        votes = {span: answers for span, answers in votes.items() if answers}
        if text.control is not None or not votes:
            return Reading(0, {}, {})
        if not self.abilities:
            return _counted(votes, len(text.answers) - (without >= 0))
        effect, scores = self._effects[slot], {}
        for name in sorted({span.type for span in votes}):
            scores[name] = self._scores[place.candidates[name]]
            if without >= 0:
                said = any(without in text.marked[it] for it in place.spans if it.type == name)
                weights = self.fit.weights.yes if said else self.fit.weights.no
                scores[name] -= weights[text.answers[without].annotator, self._codes[name]]
        types = _shares({name: score / effect for name, score in scores.items()}, 1)
        bounds = _boundaries(text, votes, self._boundary_weights, effect)
        return Reading(sum(types.values()), types, bounds)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.sheet.types)}

    @cached_property
    def _scores(self) -> list[float]:
        return list(self.fit.score.tolist())

    @cached_property
    def _effects(self) -> list[float]:
        """By how much each text's scores overstate, since people's errors go together."""
        correlation, voices = shared_errors(self.sheet.decisions, self.fit)
        return list(design_effect(max(correlation, self.least_shared), voices).tolist())

    @cached_property
    def _boundary_weights(self) -> list[float]:
        """What each annotator's vote adds to a boundary's log-odds, by expectation-maximisation."""
        shared = [
            (text, place, max(self.fit.probability[it] for it in place.candidates.values()))
            for text in self.sheet.texts
            for place in text.places
            if len(text.marking(place.spans)) > 1
        ]
        people = self.sheet.decisions.votes.n_annotators
        weights = [2.0] * people
        for _ in range(_ROUNDS):
            right, tries = [0.0] * people, [0.0] * people
            for text, place, present in shared:
                votes = {span: text.marked.get(span, set()) for span in place.spans}
                chances = _boundaries(text, votes, weights, 1)
                if text.control is not None:
                    chances = {place.spans[0][:2]: 1}
                for span, answers in votes.items():
                    for annotator in (text.answers[it].annotator for it in answers):
                        right[annotator] += present * chances.get(span[:2], 0)
                        tries[annotator] += present
            usual = (sum(right) + 1) / (sum(tries) + 2)
            precise = (np.array(right) + _BORROWED * usual) / (np.array(tries) + _BORROWED)
            odds = _WRONG_BOUNDARIES * precise / (1 - precise)
            weights = np.log(odds).clip(_LEAST_WEIGHT).tolist()
        return weights


def _boundaries(
    text: Text, votes: Mapping[Span, set[int]], weights: list[float], effect: float
) -> dict[Bounds, float]:
    scores: dict[Bounds, float] = defaultdict(float)
    for span, answers in votes.items():
        scores[span[:2]] += sum(weights[text.answers[it].annotator] for it in answers) / effect
    return _shares(scores, max(1 + _WRONG_BOUNDARIES - len(scores), 1))


def _counted(votes: Mapping[Span, set[int]], readers: int) -> Reading:
    present, total = len(set[int]().union(*votes.values())) / readers, sum(map(len, votes.values()))
    types: dict[str, float] = defaultdict(float)
    bounds: dict[Bounds, float] = defaultdict(float)
    for span, answers in votes.items():
        types[span.type] += present * len(answers) / total
        bounds[span[:2]] += len(answers) / total
    return Reading(present, types, bounds)


def expected_f1(kept: list[float], readings: list[Reading]) -> float:
    """Of a label whose spans have these confidences. It cannot count spans that nobody marked."""
    if not kept:
        return prod(1 - min(each.present, 1) for each in readings)
    return min(2 * sum(kept) / (len(kept) + sum(each.present for each in readings)), 1)
