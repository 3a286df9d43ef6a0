"""The result of fitting a model, as arrays."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cmpa_core.kinds.ratings.model.fit import RatingFit
from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.crowd import CrowdEstimates
from cmpa_core.model.inference.truth import Outcomes, Weights

__all__ = ["Fit", "Safeguards", "Weights"]


class Safeguards(NamedTuple):
    """What the safeguards of a classification found. The defaults mean that none had to act.

    Attributes:
        trust: The model's say in the labels, from 0 to 1. The plain votes have the rest.
        contrary: With two main classes, the share of people who take them the other way round.
        opposed: The share of people in a second camp, who agree among themselves on other labels.
        changed_camp: Whether the camp that agrees most closely was set aside for the other.
        overruled: Whether known answers overturned the labels that agreement alone gave.
        missed_controls: The known candidates that the crowd's answers alone would miss.
        silenced: How many annotators were set aside for failing the known answers.
        rare_by_model, rare_by_votes: How many items the model and the votes put outside the
            commonest class, where that class has most of the votes and the model's number is more.
        rare_limited: Whether labels were changed to bring the two numbers closer.
    """

    trust: float = 1.0
    contrary: float = 0.0
    opposed: float = 0.0
    changed_camp: bool = False
    overruled: bool = False
    missed_controls: tuple[int, ...] = ()
    silenced: int = 0
    rare_by_model: int = 0
    rare_by_votes: int = 0
    rare_limited: bool = False


@dataclass(frozen=True)
class Fit:
    """What any of the models concludes.

    Attributes:
        probability: (N,) that each candidate is true.
        score: (N,) log-odds, or with `exclusive` log-probabilities. They rank an item's
            candidates even where probabilities saturate.
        confidence: (N,) that each candidate is its item's one label.
        counts: Each annotator's expected hits and misses.
        weights: What each annotator's decisions added to the scores.
        crowd_estimates: Abilities and communities.
        trace: The lower bound after each sweep, or with `exclusive` the log-likelihood; empty
            for majority vote.
        converged: Whether the bound had stopped rising.
        subtypes: Whether subtypes of item decided between the two commonest classes.
        exclusive: Whether exactly one label of an item is true, or each is so on its own.
        by_option: Where the candidates are sets of ticks, the fit of their options. The counts,
            weights and abilities are then by option here too.
        ratings: On a scale, the values and the raters' habits. There are then no counts, weights
            or abilities.
    """

    probability: Floats
    score: Floats
    confidence: Floats
    counts: Outcomes
    weights: Weights
    crowd_estimates: CrowdEstimates
    trace: tuple[float, ...]
    converged: bool
    subtypes: bool = False
    exclusive: bool = False
    safeguards: Safeguards = field(default_factory=Safeguards)
    by_option: "Fit | None" = None
    ratings: RatingFit | None = None
