"""Choosing whether the answers are classes, ticks or ratings."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from cmpa_core.api.questions import checked, every_kind
from cmpa_core.corpus.label_choice import Guess, LabelChoice
from cmpa_core.widgets.text import literal


def choose_label_type(
    guess: Guess | None, before: Mapping[str, Any] | None, key: str
) -> dict[str, Any]:
    """The keywords `label_type`, `separator` and `scale`.

    Args:
        guess: What the table looks like. A sure guess is chosen to begin with, for new files.
        before: The keywords that a project was read with, if it is read again.
    """
    proposed = guess.choice if guess else LabelChoice()
    start = proposed if guess and guess.sure and before is None else LabelChoice()
    if before:
        said = (before.get(name) for name in ("label_type", "separator", "scale"))
        start = checked(LabelChoice.of(*said))
    key = f"{key} {start} {proposed}"
    with st.container(horizontal=True, gap="large", vertical_alignment="bottom"):
        kinds = {
            kind.name: kind for kind in every_kind() if kind.title or kind.name == start.label_type
        }
        titles = {name: kind.title or name.capitalize() for name, kind in kinds.items()}
        first = list(kinds).index(start.label_type or "class")
        chosen = st.radio(
            "Each answer is", list(kinds), first, titles.get, f"{key} type", horizontal=True
        )
        separator = scale = ""
        if "separator" in kinds[chosen].takes:
            help = 'Only for ticks written like cat;dog. Lists such as ["cat", "dog"] need none.'
            usual = start.separator or proposed.separator
            separator = st.text_input(
                "Separator", usual, key=f"{key} separator", help=help, width=160
            )
        if "scale" in kinds[chosen].takes:
            help = "For ratings in words: the points from low to high, with commas between."
            usual = ",".join(start.scale or proposed.scale)
            scale = st.text_input("Scale", usual, key=f"{key} scale", help=help, width=420)
    if guess:
        st.caption(f":material/lightbulb: {literal(guess.evidence)}")
    # "class" is stored only where it overrules something, so that plain files stay the same import.
    stored = chosen if chosen != "class" or start.label_type else None
    return {"label_type": stored, "separator": separator or None, "scale": scale.strip() or None}
