"""The result of fitting a model, as arrays."""

from dataclasses import dataclass

from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.crowd import FittedCrowd
from cmpa_core.model.inference.truth import Outcomes, Weights

__all__ = ["Fit", "Weights"]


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
        exclusive: Whether exactly one label of an item is true, or each is so on its own.
        log_confusions: J × K × K, what each annotator's answer (last) added to each class's score,
            where a model has more to say than `weights`.
    """

    probability: Floats
    score: Floats
    confidence: Floats
    counts: Outcomes
    weights: Weights
    crowd_estimates: FittedCrowd
    trace: tuple[float, ...]
    converged: bool
    exclusive: bool = False
    log_confusions: Floats | None = None
