"""Which item each reviewer has open, so that the queue gives no item to two of them."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from secrets import token_hex
from threading import Lock
from time import monotonic
from weakref import WeakSet

import streamlit as st

from cmpa_core.ui.app.public_mode import is_public
from cmpa_core.ui.app.session import workspace
from cmpa_core.ui.app.signed_in import on_a_server
from cmpa_core.ui.app.view import View

_IDLE_SECONDS = 15 * 60  # someone who has left a tab open gives up its item after this long
_TOKEN = "seat at the desk"


@dataclass(eq=False)
class _Seat:
    subject: Hashable = None
    since: float = 0

    def leave(self) -> None:
        self.subject = None


_seats: WeakSet[_Seat] = WeakSet()
_lock = Lock()


@st.cache_resource(scope="session", on_release=_Seat.leave, show_spinner=False)
def _seat_of(token: str) -> _Seat:
    """Streamlit releases it when the tab is closed or reloaded."""
    return _Seat()


def _own_seat() -> _Seat:
    return _seat_of(st.session_state.setdefault(_TOKEN, token_hex(8)))


def take_first_free(view: View, items: Iterable[int]) -> int | None:
    """Sit down at the first of these items that nobody else has open."""
    own = _own_seat()
    with _lock:
        taken = _taken(own)
        item = next((each for each in items if _subject(view, each) not in taken), None)
        _sit(own, None if item is None else _subject(view, item))
    return item


def take(view: View, item: int) -> bool:
    """Sit down at an item that the reviewer chose. Returns whether they are alone at it."""
    own, subject = _own_seat(), _subject(view, item)
    with _lock:
        _sit(own, subject)
        return subject not in _taken(own)


def leave() -> None:
    _own_seat().leave()


def _sit(seat: _Seat, subject: Hashable) -> None:
    seat.subject, seat.since = subject, monotonic()
    _seats.add(seat)


def _taken(own: _Seat) -> set[Hashable]:
    since = monotonic() - _IDLE_SECONDS
    return {seat.subject for seat in _seats if seat is not own and seat.since > since}


def _subject(view: View, item: int) -> Hashable:
    """Sessions share an item where they share its verdicts: in a project, or in a stored demo."""
    opened = view.opened
    shared = opened.journal.scope or st.session_state[_TOKEN]
    if opened.simulated and not (is_public() or on_a_server()):
        shared = workspace().folder / opened.name
    return shared, *view.blocks.ids_of(item).values()
