"""The controls with which a curator rules on a markable and moves through the queue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from cmpa_core.analysis.wording import describe_label
from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.labels import link_label
from cmpa_core.review.tally import plain_readings, possible_antecedents
from cmpa_core.review.verdicts import Verdict, VerdictKind, known_classes
from cmpa_core.ui.app.view import View
from cmpa_core.ui.review import drafts, ticks
from cmpa_core.ui.review.drafts import Draft
from cmpa_core.ui.review.markable import MOST_READINGS
from cmpa_core.ui.review.reviewer_name import ask_reviewer, own_last_verdict, reviewer
from cmpa_core.variants import scale_variant
from cmpa_core.widgets import links
from cmpa_core.widgets.text import literal, show_error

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
        return links.markable_params(self.view.corpus, self.item)

    def key(self, name: str) -> str:
        """Each item has its own widgets, so that a late keystroke cannot rule on the next one."""
        return f"{name} {self.item}"

    def move(self, item: int | None) -> None:
        if item is not None:
            st.query_params.update(links.markable_params(self.view.corpus, item))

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
        ids = links.markable_params(self.view.corpus, item)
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


class Offer(NamedTuple):
    """A button that gives a verdict."""

    label: str
    shortcut: str
    kind: VerdictKind
    chosen: list[str]
    help: str


@scale_variant("ui.ratings.desk")
def label_offers(view: View, item: int, readings: pd.DataFrame) -> list[Offer]:
    """The buttons that choose among an item's readings."""
    labels = list(readings["label"].head(MOST_READINGS))
    document = view.corpus.markables["document"].iloc[item]
    right = "The model's label, reading 1, is right."
    offers = [Offer("Accept", "A", "accept", [label], right) for label in labels[:1]]
    for number, label in enumerate(labels[1:], 2):
        described = literal(describe_label(view.corpus, document, label))
        offers.append(Offer("Choose", str(number), "choose", [label], described))
    if len(labels) > 1:
        kept = labels[: max(2, (readings["probability"] > view.threshold).sum())]
        offers.append(
            Offer(f"Keep top {len(kept)}", "K", "ambiguous", kept, "A genuine ambiguity.")
        )
    return offers


def show_verdicts(desk: Desk, readings: pd.DataFrame) -> None:
    """A button and a key for each verdict. Readings go by their numbers in the panel."""
    above_note = st.container() if desk.view.corpus.kind.by_option else None
    note, name = st.columns([2, 1])
    with note:
        desk.draft.ask_note("A note to keep with the decision")
    with name:
        ask_reviewer(desk.stay)

    if above_note:  # or a long list of options would push the buttons out of view
        with above_note:
            _decide_set(desk, readings)
        return

    def offer(label: str, shortcut: str, kind: VerdictKind, chosen: list[str], help: str) -> None:
        _desk_button(
            label,
            partial(desk.rule, kind, chosen),
            key=desk.key(f"decide {shortcut}"),
            help=help,
            shortcut=shortcut,
            type="primary" if kind == "accept" else "secondary",
        )

    def compose() -> None:
        st.session_state[_COMPOSING] = desk.item
        desk.move(desk.item)

    with st.container(horizontal=True, gap="xsmall"):
        for each in label_offers(desk.view, desk.item, readings):
            offer(*each)
        offer("Problem", "P", "problem", _decided(desk), _PROBLEM)
        help = "Choose any label, or several, even one that nobody gave."
        _desk_button("Other…", compose, key=desk.key("other"), shortcut="O", help=help)
    if st.session_state.get(_COMPOSING) == desk.item:
        _compose(desk, list(readings["label"]))


def _decided(desk: Desk) -> list[str]:
    seen = desk.draft.seen
    return list(seen.record.labels) if seen and isinstance(seen.record, Verdict) else []


def _decide_set(desk: Desk, options: pd.DataFrame) -> None:
    """A box for each option, ticked as in the label, and a key to accept what is ticked."""
    own, decided = ticks.model_set(options), _decided(desk)
    start = decided[0] if decided else own
    boxes = desk.key(f"options {desk.view.opened.name} {start}")
    ticks.choose_set(desk.view, start, boxes)

    def save() -> None:
        chosen = ticks.chosen_set(boxes)
        desk.rule("accept" if chosen == own and len(options) else "choose", [chosen])

    with st.container(horizontal=True, gap="xsmall"):
        help = "The options that are ticked above become the label, even if there are none."
        _desk_button(
            "Accept", save, key=desk.key("decide A"), help=help, shortcut="A", type="primary"
        )
        problem = partial(desk.rule, "problem", decided)
        _desk_button("Problem", problem, key=desk.key("decide P"), help=_PROBLEM, shortcut="P")


def _close_dialog() -> None:
    st.session_state.pop(_COMPOSING, None)


@st.dialog("Other readings", on_dismiss=_close_dialog)
def _compose(desk: Desk, proposed: list[str]) -> None:
    corpus = desk.view.corpus
    first = "chains follow" if corpus.kind.has_chains else "becomes the label"
    labels = st.multiselect(
        "Readings",
        list(dict.fromkeys(proposed + plain_readings(desk.view.analysis))),
        format_func=partial(describe_label, corpus, desk.ids["document"]),
        accept_new_options=not corpus.kind.fixed_classes,
        select_all=False,
        key=desk.key("readings"),
        help=f"Choose several if it is truly ambiguous. The first is the one that {first}.",
    )
    if corpus.kind.has_chains:
        options = possible_antecedents(corpus, desk.item)
        antecedents = st.multiselect(
            "A link that nobody proposed",
            list(options),
            format_func=options.__getitem__,
            select_all=False,
            filter_mode="contains",
            key=desk.key("antecedents"),
            help="Choose several for a split antecedent, such as John and Mary for “they”.",
        )
        labels = [*labels, link_label(antecedents)] if antecedents else labels
    labels = list(dict.fromkeys(filter(None, map(str.strip, labels))))
    agreed = True
    if not corpus.kind.fixed_classes:
        labels, agreed = _with_new_classes(desk, labels)
    problem = st.checkbox("This is also a problem of the interface or the coding scheme")
    if st.button(
        "Save", key=desk.key("decide save"), type="primary", disabled=not (labels and agreed)
    ):
        single: VerdictKind = "accept" if labels == proposed[:1] else "choose"
        kind = "problem" if problem else "ambiguous" if len(labels) > 1 else single
        if desk.rule(kind, labels) or drafts.has_news():
            _close_dialog()
            st.rerun()


def _with_new_classes(desk: Desk, typed: list[str]) -> tuple[list[str], bool]:
    """The labels as the project spells them, and whether the user has confirmed any new classes
    among them."""
    decided = [label for verdict in desk.view.curation.verdicts for label in verdict.labels]
    known = list(dict.fromkeys(known_classes(desk.view.corpus) + decided))
    try:
        labels = list(desk.view.corpus.kind.parse_verdict(typed, known)) if typed else []
    except InputError as error:
        show_error(error)
        return [], False
    new = [label for label in labels if label not in known]
    if not (new and desk.view.corpus.kind.open_classes):
        return labels, True
    names = " or ".join(f"“{literal(label)}”" for label in new)
    st.warning(f"There is no class {names}. Is it a new one?", icon=":material/help:")
    return labels, st.checkbox("Yes, make a new class", key=desk.key(f"new class {new}"))
