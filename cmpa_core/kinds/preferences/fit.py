"""Fitting preferences: a ranking of the things, a verdict on each pair, and the raters' habits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc, expit

from cmpa_core.analysis.encoding import encode
from cmpa_core.analysis.estimate import Chances, Ending, Estimate, Signs, Tables
from cmpa_core.analysis.membership import Membership
from cmpa_core.analysis.spam.flags import Evidence
from cmpa_core.core.findings import Finding
from cmpa_core.core.models import MODELS
from cmpa_core.core.progress import Progress
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.preferences import evidence, ranking
from cmpa_core.kinds.preferences.model.bradley_terry import Strengths, fit_strengths
from cmpa_core.kinds.preferences.model.comparisons import FIRST, SECOND, Comparisons
from cmpa_core.kinds.preferences.model.screening import Screening, screen
from cmpa_core.kinds.preferences.model.verdicts import (
    Tallies,
    by_the_others,
    chance_of_leading,
    tally,
)
from cmpa_core.kinds.preferences.pairs import SWAPPED, VERDICTS, things_in
from cmpa_core.model.arrays import Floats, Ints
from cmpa_core.model.support import Support

_SLIPS = 0.15  # the share of careful answers that a clear pair's loser may get


def fit(corpus: Corpus, settings: Settings, progress: Progress) -> Estimate:
    """A pair's candidates are the verdicts that someone gave it."""
    encoding, plain = encode(corpus, settings), not MODELS[settings.model].abilities
    votes, candidates = encoding.decisions.votes, encoding.decisions.candidates
    data, names = ranking.comparisons_of(
        corpus.markables.take(encoding.items),
        item=candidates.item[votes.candidate],
        labels=encoding.labels.take(candidates.label[votes.candidate]),
        rater=votes.annotator,
        swapped=np.asarray(corpus.judgments["argument"] == SWAPPED)[encoding.rows],
    )
    progress("Ranking the things", 1 / 3)
    strengths = fit_strengths(data, plain=plain)
    progress("Comparing the raters", 2 / 3)
    weight = _weights(data, strengths)
    screening = screen(data, by_the_others(data, strengths, weight))
    if not plain and data.n_raters >= evidence.FEWEST_RATERS:
        weight *= expit(-np.logaddexp(screening.ignores, screening.contrary))[data.rater]
        screening = screen(data, by_the_others(data, strengths, weight))
    tallies = tally(data, strengths, weight)
    return PreferenceEstimate(
        corpus, settings, encoding, names, data, strengths, screening, tallies
    )


def _weights(data: Comparisons, fit: Strengths) -> Floats:
    """(R,) each answer's say in its pair's verdict: less if unreliable, or on the side leant to."""
    reliability, lean, _ = (each[data.rater] for each in fit.raters)
    with_the_lean = (lean * data.side * data.outcome).clip(0)
    return np.asarray((2 * reliability).clip(0, 1) * np.exp(-with_the_lean / 2))


@dataclass(frozen=True, eq=False)
class PreferenceEstimate(Estimate):
    """The things by their `names`, with the model's arrays."""

    names: pd.Index = field(repr=False)
    data: Comparisons = field(repr=False)
    strengths: Strengths = field(repr=False)
    screening: Screening = field(repr=False)
    tallies: Tallies = field(repr=False)

    @cached_property
    def chances(self) -> Chances:
        """The chance that a verdict is the commonest among careful raters, if many were asked."""
        decisions = self.encoding.decisions
        chance = chance_of_leading(np.add(*self.tallies))[self._cells]
        if not self.model.abilities:
            chance = decisions.shares
        chance = decisions.with_known(chance, 1, 0)
        return Chances(chance, np.log(chance + 1e-300), chance)

    @cached_property
    def _cells(self) -> tuple[Ints, Ints]:
        """Each candidate's place in an I × 3 table."""
        candidates = self.encoding.decisions.candidates
        return candidates.item, pd.Index(VERDICTS).get_indexer(self.encoding.labels)[
            candidates.label
        ]

    def evidence(self) -> Evidence:
        return evidence.evidence_on(self, self.screening)

    @property
    def ending(self) -> Ending:
        if not self.model.abilities:
            reason = "Majority vote was asked for, so all raters count alike, in the ranking too."
            return Ending("Plain Bradley-Terry", reason)
        reason = "It allows for ties, and for each rater's reliability and lean to one side."
        return Ending("Bradley-Terry", reason)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*ranking.check_groups(self.data), *evidence.check_raters(self.screening))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return ranking.ranking_table(self.names, self.data, self.strengths)

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return Tables(ranking=lambda: self.ranking)

    # Pairs

    @cached_property
    def label_columns(self) -> Mapping[str, Any]:
        """The `winner` by name; "" for a tie."""
        label = self.encoding.decisions.candidates.label[self.winners.candidate]
        return self.decided_columns(self.encoding.items, self.encoding.labels.take(label))

    def decided_columns(self, items: Ints, labels: pd.Index) -> Mapping[str, Any]:
        things = things_in(self.corpus.markables["markable"].take(items))
        winner = things["first"].where(labels == "first", things["second"])
        return {"winner": winner.mask(labels == "tie", "").array}

    @cached_property
    def support(self) -> Support:
        """A pair is split if each thing wins too often for slips. A tie is no side."""
        answers, counts = self.tallies.answers, np.add(*self.tallies)
        fewer, more = np.sort(answers[:, [FIRST, SECOND]].round().astype(np.int64)).T
        by_luck = bdtrc(fewer - 1, fewer + more, _SLIPS)
        share = counts / counts.sum(axis=1, keepdims=True)
        return Support(share[self._cells], np.where(fewer > 1, 1 - by_luck, 0))

    def _signs(self) -> Signs:
        care = expit(-np.logaddexp(self.screening.ignores, self.screening.contrary))
        signs = super()._signs()
        return signs._replace(
            care=care, lost=signs.gained
        )  # alphabetical order is no rule to misread

    # Raters

    @property
    def annotator_columns(self) -> Mapping[str, Any]:
        """`reliability`, `lean` to the left, and the shares of `left`, `tie` and `right`."""
        raters, given = self.strengths.raters, self.screening.given
        left, tie, right = (given / given.sum(axis=1, keepdims=True)).T
        terms = {"reliability": raters.reliability.round(6), "lean": raters.lean.round(6)}
        return terms | {"left": left, "tie": tie, "right": right}

    @cached_property
    def membership(self) -> Membership:
        if not self.model.communities:
            return Membership.none(self.data.n_raters, "reliability", "lean")
        return evidence.membership_of(
            self.screening, self.strengths.raters, len(self.encoding.classes)
        )
