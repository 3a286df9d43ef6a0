"""The entry point for fitting any model to decisions.

BLAS is held to one thread during a fit. The dense products are small, and idle BLAS threads spin on
a core that the sparse ones need.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from threading import Lock

from threadpoolctl import ThreadpoolController

from cmpa_core.core.progress import Progress, silent
from cmpa_core.core.settings import Settings
from cmpa_core.model.data.decisions import Decisions
from cmpa_core.model.inference.confidence import candidate_confidence
from cmpa_core.model.job import Confidence, Job
from cmpa_core.model.methods import bcc, community_mpa, majority, mpa
from cmpa_core.model.result import Fit


class _SharedLimit:
    """The thread limit applies to the whole process, so the first fit sets it and the last one
    removes it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._fits = 0
        self._limit = ExitStack()

    @cached_property
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._fits:
                self._limit.enter_context(self._pools.limit(limits=1, user_api="blas"))
            self._fits += 1
        try:
            yield
        finally:
            with self._lock:
                self._fits -= 1
                if not self._fits:
                    self._limit.close()


one_blas_thread = _SharedLimit().held


METHODS: dict[str, Callable[[Job], Fit]] = {
    "majority": majority.fit,
    "mpa": mpa.fit,
    "community": community_mpa.fit,
    "ibcc": partial(bcc.fit, bcc.IBCC),
    "cbcc": partial(bcc.fit, bcc.CBCC),
    "hcbcc": partial(bcc.fit, bcc.HCBCC),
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
