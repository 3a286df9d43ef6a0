"""Ticking the options that apply."""

import streamlit as st

from cmpa_core.corpus.lists import read_ticks, write_ticks
from cmpa_core.kinds.ticks.options import CHOSEN
from cmpa_core.widgets.editor import Editor, Frame, Offer
from cmpa_core.widgets.text import literal

_MOST_PILLS = 24


class TickEditor(Editor):
    """A box for each option, ticked as in the label, and a key to accept what is ticked."""

    @property
    def proposed(self) -> list[str]:
        if self.readings is None or self.readings.empty:
            return []
        return [write_ticks(self.readings.loc[self.readings["probability"] > CHOSEN, "label"])]

    def show(self, frame: Frame) -> None:
        start = [*self.decided, *self.proposed, write_ticks([])][0]
        key, ticked = self.key(f"options {self.scope} {start}"), read_ticks(start)
        title, options = "The options that apply", sorted({*self.classes, *ticked})
        if len(options) > _MOST_PILLS:
            st.multiselect(title, options, ticked, key=key, placeholder="Nothing ticked")
        else:
            st.pills(
                title, options, selection_mode="multi", default=ticked, format_func=literal, key=key
            )

        def chosen() -> list[str]:
            return [write_ticks(st.session_state[key])]

        help = "The options that are ticked above become the label, even if there are none."
        frame.offer([Offer("Accept", "A", chosen, help, primary=True)])
        frame.ask_note()  # last, or a long list of options would push the buttons out of view


EDITOR = TickEditor
