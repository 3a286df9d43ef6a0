"""The controls with which a curator rules on a markable and moves through the queue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import streamlit as st

from cmpa_core.kinds import part
from cmpa_core.review.verdicts import Verdict, VerdictKind
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review import drafts
from cmpa_core.ui.review.drafts import Draft
from cmpa_core.ui.review.reviewer_name import ask_reviewer, own_last_verdict, reviewer
from cmpa_core.widgets.editor import Editor, Offer

_COMPOSING, _TRAIL = "item with other readings open", "item from which each was reached"
_PROBLEM = (
    "Record a problem with the annotation interface or the coding scheme. "
    "The label does not change."
)


@dataclass(frozen=True)
class Desk:
    """The item under review, and those before and after it in the queue."""

    view: View
    item: int
    before: int | None
    after: int | None

    @property
    def ids(self) -> dict[str, str]:
        return self.view.blocks.ids_of(self.item)

    def key(self, name: str) -> str:
        """Each item has its own widgets, so that a late keystroke cannot rule on the next one."""
        return f"{name} {self.item}"

    def move(self, item: int | None) -> None:
        if item is not None:
            st.query_params.update(self.view.blocks.ids_of(item))

    def stay(self) -> None:
        """Keep this item in view, unless a button of the same run has already moved on."""
        if "markable" not in st.query_params:
            self.move(self.item)

    def go_on(self) -> None:
        """Move to the next item, from which Back leads here, even once this has left the queue."""
        if self.after is not None:
            trail = st.session_state.setdefault(_TRAIL, {})
            trail[self._place(self.after)] = self.ids
        self.move(self.item if self.after is None else self.after)

    @property
    def previous(self) -> int | None:
        """Where Back leads: to the item that the reviewer came from, or else to the one before."""
        left = st.session_state.get(_TRAIL, {}).get(self._place(self.item))
        item = self.view.corpus.find_item(**left) if left else None
        return self.before if item is None else item

    def _place(self, item: int) -> tuple[str, ...]:
        """A key for an item that outlasts a newer export and a rename."""
        ids = self.view.blocks.ids_of(item)
        return self.draft.scope or self.view.opened.name, *ids.values()

    @cached_property
    def draft(self) -> Draft:
        subject = self.ids["document"], self.ids["markable"]
        return Draft.on(self.view, subject, self.key("note"))

    def rule(self, kind: VerdictKind, labels: Sequence[str]) -> bool:
        """Store a verdict and go on to the next item; or stay, and return False."""
        verdict = Verdict(
            **self.ids, kind=kind, labels=tuple(labels), note=self.draft.note, reviewer=reviewer()
        )
        stored = self.draft.store(verdict)
        if stored:
            self.go_on()
        else:
            self.move(self.item)
        return stored


def _behind_dialog() -> bool:
    return _COMPOSING in st.session_state or drafts.in_conflict()


def _desk_button(
    label: str, action: Callable[[], object], usable: bool = True, **more: Any
) -> None:
    """A button whose keyboard shortcut is off while a dialog is open or opening."""

    def act() -> None:
        if not _behind_dialog():
            action()

    st.button(label, on_click=act, disabled=not usable or _behind_dialog(), **more)


def show_steps(desk: Desk) -> None:
    """Back, skip and undo."""
    if st.session_state.get(_COMPOSING) != desk.item:  # the browser's Back left it open
        _close_dialog()
    back = partial(desk.move, desk.previous)
    _desk_button("Back", back, desk.previous is not None, shortcut="Left", type="tertiary")
    _desk_button("Skip", desk.go_on, desk.after is not None, shortcut="Right", type="tertiary")
    show_undo(desk.view)


def show_undo(view: View) -> None:
    """Takes back this reviewer's last verdict, and returns to its markable."""
    last = own_last_verdict(view.opened.journal)

    def undo() -> None:
        if last and isinstance(last.record, Verdict):
            drafts.undo(view, last)
            ids = {"document": last.record.document, "markable": last.record.markable}
            drafts.start_afresh(f"note {view.corpus.find_item(**ids)}")
            st.query_params.update(ids)

    _desk_button("Undo", undo, bool(last), key="decide undo", shortcut="U", type="tertiary")


def show_editor(desk: Desk) -> None:
    """The kind's editor, with a note, and with buttons that store its labels as a verdict."""
    view, seen = desk.view, desk.draft.seen
    editor: Editor = part(view.corpus.kind.name, "editor").EDITOR(
        view.corpus,
        desk.item,
        classes=list(view.analysis.encoding.classes),
        readings=view.analysis.estimate.readings_of(desk.item),
        threshold=view.threshold,
        decided=seen.record.labels if seen and isinstance(seen.record, Verdict) else (),
        added=[label for verdict in view.curation.verdicts for label in verdict.labels],
        scope=view.opened.name,
    )
    editor.show(_VerdictFrame(desk, editor))


@dataclass(frozen=True)
class _VerdictFrame:
    """The editor's `Frame` at the desk."""

    desk: Desk
    editor: Editor

    def ask_note(self) -> None:
        note, name = st.columns([2, 1])
        with note:
            self.desk.draft.ask_note("A note to keep with the decision")
        with name:
            ask_reviewer(self.desk.stay)

    def offer(self, offers: Sequence[Offer], other: Callable[[], list[str]] | None = None) -> None:
        desk = self.desk
        with st.container(horizontal=True, gap="xsmall"):
            for each in offers:
                _desk_button(
                    each.name,
                    partial(self._take, each),
                    key=desk.key(f"decide {each.shortcut}"),
                    help=each.help,
                    shortcut=each.shortcut,
                    type="primary" if each.primary else "secondary",
                )
            problem = partial(desk.rule, "problem", self.editor.decided)
            _desk_button("Problem", problem, key=desk.key("decide P"), help=_PROBLEM, shortcut="P")
            if other:
                help = "Choose any label, or several, even one that nobody gave."
                _desk_button("Other…", self._open, key=desk.key("other"), shortcut="O", help=help)
        if other and st.session_state.get(_COMPOSING) == desk.item:
            _compose(self, other)

    def verdict_for(self, labels: Sequence[str]) -> VerdictKind:
        if len(labels) > 1:
            return "ambiguous"
        return "accept" if list(labels) == self.editor.proposed[:1] else "choose"

    def _take(self, offer: Offer) -> None:
        labels = offer.labels() if callable(offer.labels) else offer.labels
        self.desk.rule(self.verdict_for(labels), labels)

    def _open(self) -> None:
        st.session_state[_COMPOSING] = self.desk.item
        self.desk.move(self.desk.item)


def _close_dialog() -> None:
    st.session_state.pop(_COMPOSING, None)


@st.dialog("Other readings", on_dismiss=_close_dialog)
def _compose(frame: _VerdictFrame, ask: Callable[[], list[str]]) -> None:
    labels, desk = ask(), frame.desk
    problem = st.checkbox("This is also a problem of the interface or the coding scheme")
    if st.button("Save", key=desk.key("decide save"), type="primary", disabled=not labels):
        stored = desk.rule("problem" if problem else frame.verdict_for(labels), labels)
        if stored or drafts.has_news():
            _close_dialog()
            st.rerun()
