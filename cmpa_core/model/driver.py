"""The entry point for fitting any model to decisions."""

from collections.abc import Callable

from cmpa_core.core.progress import Progress, silent
from cmpa_core.core.settings import Settings
from cmpa_core.model.blas import one_blas_thread
from cmpa_core.model.data.decisions import Decisions
from cmpa_core.model.inference.confidence import candidate_confidence
from cmpa_core.model.job import Confidence, Job
from cmpa_core.model.methods import community_mpa, majority, mpa
from cmpa_core.model.result import Fit

METHODS: dict[str, Callable[[Job], Fit]] = {
    "majority": majority.fit,
    "mpa": mpa.fit,
    "community": community_mpa.fit,
}
"""The function behind each of `core.models.MODELS`."""


def fit_model(
    decisions: Decisions,
    settings: Settings,
    progress: Progress = silent,
    confidence: Confidence = candidate_confidence,
) -> Fit:
    """Fit the model that the settings name. `confidence` is how its scores are tempered."""
    with one_blas_thread():
        return METHODS[settings.model](Job(decisions, settings, progress, confidence))
