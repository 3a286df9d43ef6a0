"""Who is deciding in this browser, and which entries of the journal are theirs.

The name is kept in a cookie, so that it outlasts a reload and never travels with a shared link.
"""

from secrets import token_hex
from typing import Any
from urllib.parse import quote, unquote

import streamlit as st

from cmpa_core.project import Entry, Journal
from cmpa_core.ui.app import signed_in
from cmpa_core.ui.app.public_mode import is_public

_NAME, _BROWSER = "cmpa_reviewer", "cmpa_browser"
_LONGEST_NAME = 100
_COOKIE_SECONDS = 365 * 24 * 3600
_MOST_UNSIGNED_TO_UNDO = 200


def reviewer() -> str:
    return signed_in.person() or str(st.session_state.get("reviewer", _cookie(_NAME))).strip()


def ask_reviewer(on_change: Any = "rerun") -> None:
    """A field for the reviewer's name, which starts as the last one used in this browser."""
    if signed_in.on_a_server():
        return
    if "reviewer" not in st.session_state:
        st.session_state["reviewer"] = reviewer()
    with st.container(gap=None):
        st.text_input(
            "Reviewer",
            key="reviewer",
            max_chars=_LONGEST_NAME,
            placeholder="Your name",
            icon=":material/person:",
            label_visibility="collapsed",
            persist_state="session",
            on_change=on_change,
        )
        if not is_public():
            _set_cookies({_NAME: reviewer(), _BROWSER: _browser()})


def claim(journal: Journal, entry: int) -> None:
    """Record that this browser made an unsigned entry, so that its undo button can find it."""
    if not reviewer():
        journal.revise(
            _unsigned_key(), lambda ids: sorted({*(ids or []), entry})[-_MOST_UNSIGNED_TO_UNDO:]
        )


def own_last_verdict(journal: Journal) -> Entry | None:
    """The last one under the reviewer's name; without a name, the last made in this browser."""
    among = None if reviewer() else journal.recall(_unsigned_key(), [])
    return journal.last_entry(reviewer=reviewer(), among=among)


def _unsigned_key() -> str:
    return f"unsigned entries of {_browser()}"


def _browser() -> str:
    return str(st.session_state.setdefault(_BROWSER, _cookie(_BROWSER) or token_hex(8)))


def _cookie(name: str) -> str:
    return "" if is_public() else unquote(st.context.cookies.get(name, ""))[:_LONGEST_NAME]


def _set_cookies(values: dict[str, str]) -> None:
    """Set cookies with a script, since Streamlit can only read them.

    Values are quoted, so they cannot inject code.
    """
    terms = f"max-age={_COOKIE_SECONDS}; path=/; samesite=strict"
    pairs = (f"{name}={quote(value, safe='')}" for name, value in values.items())
    lines = (f'document.cookie = "{pair}; {terms}";' for pair in pairs)
    st.html(f"<script>{''.join(lines)}</script>", unsafe_allow_javascript=True)
