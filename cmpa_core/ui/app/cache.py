"""Corpora and fits, computed once and shared by every browser session."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic
from typing import Any, TypeVar, cast

import streamlit as st

from cmpa_core.core.progress import Progress
from cmpa_core.ui.app.public_mode import has_own_corpus, is_public
from cmpa_core.widgets.text import literal

Result = TypeVar("Result")

_MOST_ENTRIES = 16
_MOST_FOR_ONE_SESSION = 4
_SECONDS_BETWEEN_REPORTS = 0.15


@dataclass
class _Entry:
    lock: Lock = field(default_factory=Lock)
    value: Any = None


@st.cache_resource(max_entries=_MOST_ENTRIES, show_spinner=False)
def _entry(key: str) -> _Entry:
    """A cached slot for one result.

    It is filled outside Streamlit's cache, so that the work can draw a progress bar.
    """
    return _Entry()


@st.cache_resource(max_entries=_MOST_FOR_ONE_SESSION, show_spinner=False, scope="session")
def _own_entry(key: str) -> _Entry:
    """Like `_entry`, for results from a visitor's upload, which are dropped when the session
    ends."""
    return _Entry()


def cached(key: Hashable, compute: Callable[[Progress], Result]) -> Result:
    """The result for a key, which must name every input in full. Callers must not change it."""
    entry = (_own_entry if is_public() and has_own_corpus() else _entry)(repr(key))
    place = st.empty()
    with entry.lock:
        if entry.value is None:
            try:
                entry.value = compute(progress_in(place))
            finally:
                place.empty()
    return cast(Result, entry.value)


def progress_in(place: Any) -> Progress:
    """A progress bar in an `st.empty`. Quick work never shows it."""
    last = monotonic()

    def report(stage: str, done: float) -> None:
        nonlocal last
        if monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            place.progress(min(float(done), 1.0), literal(stage))
            last = monotonic()

    return report
