"""The entry point for fitting any model."""

from cmpa_core.core.models import MODELS
from cmpa_core.core.progress import Progress, silent
from cmpa_core.core.settings import Settings
from cmpa_core.model.blas import one_blas_thread
from cmpa_core.model.data.decisions import Decisions
from cmpa_core.model.job import Job
from cmpa_core.model.procedure import Procedure
from cmpa_core.model.result import Fit


def fit_model(
    decisions: Decisions, settings: Settings, procedure: Procedure, progress: Progress = silent
) -> Fit:
    """Fit the model that the settings name to the decisions, by this procedure."""
    # Import first: the thread limit covers only libraries that are already loaded.
    fit = MODELS[settings.model].fit
    with one_blas_thread():
        return fit(Job(decisions, settings, procedure, progress))
