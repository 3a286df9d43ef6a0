"""Ticking the options that apply."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from cmpa_core.corpus.lists import read_ticks, write_ticks
from cmpa_core.kinds.ticks.options import CHOSEN
from cmpa_core.widgets.editor import Editor, Frame, Offer
from cmpa_core.widgets.text import literal, told_apart

_MOST_PILLS = 24


class TickEditor(Editor):
    """A box for each option, ticked as in the label, and a key to accept what is ticked."""

    @property
    def proposed(self) -> list[str]:
        if self.readings is None or self.readings.empty:
            return []
        return [write_ticks(self.readings.loc[self.readings["probability"] > CHOSEN, "label"])]

    @property
    def _start(self) -> str:
        return [*self.decided, *self.proposed, write_ticks([])][0]

    @property
    def _field(self) -> str:
        return self.key(f"options {self.scope} {self._start}")

    def _ticked(self) -> list[str]:
        return [write_ticks(st.session_state[self._field])]

    def pending(self) -> Sequence[str]:
        return self.decided if self._ticked() == [self._start] else self._ticked()

    def field(self, title: str) -> Callable[[], str | None]:
        ticked = read_ticks(self._start)
        options = sorted({*self.classes, *ticked})
        # The ticks wait for the reviewer who skips the item and comes back.
        field: dict[str, Any] = {"default": ticked, "key": self._field, "persist_state": "session"}
        if len(options) > _MOST_PILLS:
            st.multiselect(title, options, placeholder="Nothing ticked", **field)
        else:
            words = told_apart({option: literal(option) for option in options})
            st.pills(title, options, selection_mode="multi", format_func=words.__getitem__, **field)
        return lambda: self._ticked()[0]

    def show(self, frame: Frame) -> None:
        self.field("The options that apply")
        help = "The options that are ticked above become the label, even if there are none."
        name = "Save" if self.readings is None else "Accept"
        frame.offer([Offer(name, "A", self._ticked, help, primary=True)])
        frame.ask_note()  # last, or a long list of options would push the buttons out of view


EDITOR = TickEditor
