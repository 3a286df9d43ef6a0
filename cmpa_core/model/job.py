"""What a model is asked to fit, and the steps that the models of abilities share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from cmpa_core.core.progress import Progress
from cmpa_core.core.settings import Settings
from cmpa_core.model.arrays import Floats
from cmpa_core.model.data.decisions import Decisions
from cmpa_core.model.inference.ascent import Ascent, CrowdT, ascend
from cmpa_core.model.inference.confidence import (
    vote_confidence,
)
from cmpa_core.model.inference.truth import SURE, Prevalence
from cmpa_core.model.result import Fit

Confidence = Callable[[Decisions, Fit], Floats]
"""Gives each candidate's confidence, from a fit's scores."""

PAPER_TOLERANCE = 1e-6
"""The published recipe stops when a sweep moves the bound by less than this."""
TOLERANCE_PER_JUDGMENT = 1e-6
"""The default stops at this much for each judgment, so that size alone adds no sweeps."""


@dataclass(frozen=True)
class Job:
    """The inputs of one fit.

    `slack` multiplies the tolerance, for a rough fit that only initialises another.
    """

    decisions: Decisions
    settings: Settings
    progress: Progress
    confidence: Confidence
    slack: float = 1

    @property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.settings.seed)

    @property
    def tolerance(self) -> float:
        """The gain in the bound below which the sweeps stop."""
        if self.settings.published:
            return PAPER_TOLERANCE
        return self.slack * (TOLERANCE_PER_JUDGMENT * len(self.decisions.votes.agree))

    def ascend(
        self, crowd: CrowdT, prevalence: Prevalence, name: str, begin: float
    ) -> Ascent[CrowdT]:
        """Sweep from this start, reporting a third of the progress from `begin` under `name`."""
        return ascend(
            self.decisions,
            crowd,
            prevalence,
            tolerance=self.tolerance,
            max_sweeps=self.settings.max_sweeps,
            progress=lambda step, done: self.progress(f"Fitting {name}, {step}", begin + done / 3),
        )

    def with_confidence(self, fit: Fit) -> Fit:
        """The fit with its confidence set.

        If no item has two annotators, abilities cannot be estimated, so only vote counts are used.
        """
        decisions = self.decisions
        if decisions.overlap or self.settings.published:
            return replace(fit, confidence=self.confidence(decisions, fit))
        counted = vote_confidence(decisions.annotations, decisions.answers, decisions.choices)
        probability = decisions.with_known(counted, 1, 0)
        score = decisions.with_known(logit(counted), 2 * SURE, -2 * SURE)
        return replace(fit, probability=probability, score=score, confidence=probability)
