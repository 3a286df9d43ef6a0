"""Storing a verdict or ruling from a page, without overwriting a decision that the user has not
seen."""

from dataclasses import dataclass, replace
from typing import Any, Self

import streamlit as st

from cmpa_core import ConflictError, InputError
from cmpa_core.analysis.wording import describe_label
from cmpa_core.project import Entry
from cmpa_core.review.rulings import RULING_NAMES
from cmpa_core.review.verdicts import Ruling, Verdict, verdict_name
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review import reviewer_name
from cmpa_core.widgets.text import literal

_CONFLICT, _REFUSAL, _UNSENT = "conflict to settle", "decision not stored", "notes not stored"
_SEEN = " seen"

# A decision brings up the next subject with its buttons in the same place, where the second click
# of a double click would land, as would the repeats of a key that is held down. Only the browser
# can tell those from new ones.
_IGNORE_REPEATS = """<script>
window.cmpaOneClick ??= (event) => {
  if (event.detail > 1 && event.target.closest('[class*="st-key-decide-"]')) {
    event.stopPropagation();
  }
};
document.addEventListener("click", window.cmpaOneClick, true);
window.cmpaOnePress ??= (event) => {
  const decides = event.key === "Enter" || /^[a-z0-9]$/i.test(event.key);
  if (event.repeat && decides && !event.composedPath()[0].matches("input, textarea")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
};
window.addEventListener("keydown", window.cmpaOnePress, true);
</script>"""


def ignore_second_clicks() -> None:
    """On every button whose key starts with "decide"."""
    st.html(_IGNORE_REPEATS, unsafe_allow_javascript=True)


@dataclass(frozen=True)
class Draft:
    """A decision in the making.

    Attributes:
        key: Of the note's field.
        seen: The entry that was in force when the field appeared. Redrawing the page does not
            move it on, since that may happen between reading the page and pressing a button.
        scope: The journal's `scope` when the page was drawn.
    """

    view: View
    key: str
    seen: Entry | None
    scope: str

    @classmethod
    def on(cls, view: View, subject: tuple[str, str] | str, key: str) -> Self:
        """The draft for a (document, markable) or an annotator.

        Its note starts as the one typed here earlier, or else as that of the current decision.
        """
        scope = view.opened.journal.scope
        question = "" if isinstance(subject, str) else view.opened.question
        state, place = st.session_state, (scope or view.opened.name, question, subject)
        if key not in state or state.get(key + _SEEN, [None])[0] != place:
            topic: Any = "ruling" if isinstance(subject, str) else "verdict"
            seen = view.opened.journal.last_entry(topic, about=subject)
            state[key + _SEEN] = place, seen
            state[key] = state.get(_UNSENT, {}).get(place, _note_of(seen))
        return cls(view, key, state[key + _SEEN][1], scope)

    @property
    def note(self) -> str:
        return str(st.session_state.get(self.key, "")).strip()

    def ask_note(self, placeholder: str) -> None:
        with st.container(gap=None):
            st.text_input(
                "Note",
                key=self.key,
                max_chars=2000,
                placeholder=placeholder,
                label_visibility="collapsed",
                # Do not rerun, which could put another subject under the pointer.
                on_change="ignore",
            )
            ignore_second_clicks()

    def store(self, record: Verdict | Ruling) -> bool:
        """Store the record, and return whether that worked.

        If not, the page shows the error or asks about the conflict.
        """
        try:
            journal = self.view.opened.followed().journal
            if journal.scope != self.scope:
                raise InputError("The project has another corpus now.", "Look at it again.")
            entry = journal.record(record, replaces=self.seen.id if self.seen else None)
            if isinstance(record, Verdict):
                reviewer_name.claim(journal, entry)
        except ConflictError as conflict:
            st.session_state[_CONFLICT] = replace(self, seen=conflict.standing), record
        except InputError as error:
            said = f"Not stored: {in_words(self.view, record)}\n\n{literal(error)}"
            st.session_state[_REFUSAL] = said
        else:
            start_afresh(self.key)
            return True
        return False


def start_afresh(key: str) -> None:
    """Let the draft with this key start again from what is in force."""
    place, _ = st.session_state.pop(key + _SEEN, (None, None))
    st.session_state.get(_UNSENT, {}).pop(place, None)


def keep_notes(*, stopping: bool = False) -> None:
    """Remember each note that is typed but not stored. Streamlit forgets a field that leaves.

    A run that is `stopping` early empties the fields in the browser only, so they start afresh.
    """
    state = st.session_state
    unsent = state.setdefault(_UNSENT, {})
    for key in [str(each) for each in state if f"{each}{_SEEN}" in state]:
        place, seen = state[key + _SEEN]
        if state[key] == _note_of(seen):
            unsent.pop(place, None)
        else:
            unsent[place] = state[key]
        if stopping:
            del state[key + _SEEN]


def _note_of(entry: Entry | None) -> str:
    return entry.record.note if entry else ""


def undo(view: View, entry: Entry) -> None:
    """Take one entry back, and say so if a later one still stands."""
    record = entry.record
    try:
        journal = view.opened.followed().journal
        journal.undo(entry.id)
    except InputError as error:
        st.session_state[_REFUSAL] = f"Nothing was undone. {literal(error)}"
        return
    if isinstance(record, Verdict):
        standing = journal.last_entry(about=(record.document, record.markable))
    else:
        standing = journal.last_entry("ruling", about=record.annotator)
    if standing and standing.id > entry.id:
        st.warning(f"Undone, but a later decision stands: {in_words(view, standing.record)}")


def in_words(view: View, record: Verdict | Ruling) -> str:
    """Markdown for what was decided, by whom, and their note."""
    if isinstance(record, Verdict):
        name = verdict_name(record.kind, record.labels)
        readings = [describe_label(view.corpus, record.document, each) for each in record.labels]
    else:
        name, readings = RULING_NAMES[record.kind], []
    by = record.reviewer and f" by {literal(record.reviewer)}"
    labels = " or ".join(map(literal, readings))
    parts = [f"**{name}**{by}", labels and f"Label: {labels}", literal(record.note)]
    return " · ".join(filter(None, parts))


def in_conflict() -> bool:
    return _CONFLICT in st.session_state


def has_news() -> bool:
    """Whether a decision was not stored, and the next run will say so or ask."""
    return in_conflict() or _REFUSAL in st.session_state


def show_refusal() -> bool:
    """Say what was not stored, and why. Returns whether there was anything to say."""
    if said := st.session_state.pop(_REFUSAL, None):
        st.error(said, icon=":material/error:")
    return bool(said)


def show_conflict() -> None:
    """If someone else decided first, ask which decision to keep, until the user answers."""
    if in_conflict():
        _ask_which(*st.session_state[_CONFLICT])


@st.dialog("Someone decided this in the meantime", dismissible=False)
def _ask_which(draft: Draft, mine: Verdict | Ruling) -> None:
    assert draft.seen
    st.caption(f"About {literal(mine.markable if isinstance(mine, Verdict) else mine.annotator)}")
    st.info(f"Theirs: {in_words(draft.view, draft.seen.record)}", icon=":material/gavel:")
    st.markdown(f"Yours, not stored yet: {in_words(draft.view, mine)}")
    row = st.container(horizontal=True)
    keep = row.button("Keep theirs", key=f"decide keep {draft.seen.id}", type="primary")
    overrule = row.button("Replace it with mine", key=f"decide replace {draft.seen.id}")
    if keep or overrule:
        st.session_state.pop(_CONFLICT, None)
        start_afresh(draft.key)
        if overrule:
            draft.store(mine)
        st.rerun()
