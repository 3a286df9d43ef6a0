"""A preview of the user's table, with its layout, question and columns there to be corrected."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, cast

import streamlit as st
from pandas.api.types import is_list_like

from cmpa_core import InputError
from cmpa_core.core import limits
from cmpa_core.readers.guessing.preview import Preview
from cmpa_core.readers.headers import listed, matching
from cmpa_core.readers.recipe import LAYOUTS, Layout, Recipe
from cmpa_core.ui.app.public_mode import is_public
from cmpa_core.ui.data.label_type import choose_label_type
from cmpa_core.widgets.text import literal, show_error

Look = Callable[[Recipe], Preview | None]

_LAYOUTS = {
    "long": "A row for each judgment",
    "wide": "A column for each annotator",
    "mace": "The same, with no header (MACE)",
}
_MAIN_ROLES = {
    "markable": ("Item", "The id of what was judged."),
    "annotator": ("Annotator", "Who judged it."),
    "label": ("Label", "The answer that they gave."),
    "gold": ("Gold", "The right answer, used only to measure accuracy. The model never sees it."),
    "text": ("Text", "Shown with the item."),
}
_MORE_ROLES = {
    "document": ("Document", "Needed where ids repeat across documents."),
    "time": ("Time", "When the judgment was made."),
    "seconds": ("Seconds", "How long it took."),
    "question": ("Question", "Which of several questions a row answers."),
    "mode": ("Mode", "Annotation or validation."),
    "agree": ("Agrees", "Whether a validation agrees with its label."),
    "status": ("Status", "Rejected and skipped rows are left out. Clear it to keep them."),
}
_ACROSS = 5
_USUAL_MARKS = ("NA", "N/A", "-1", "?", "-")


def choose_reading(
    look: Look,
    place: str,
    files: Hashable,
    start: Mapping[str, Any] | None = None,
    questions: Sequence[str] = (),
) -> dict[str, Any]:
    """Keywords for `load`. Of the columns, they hold only those that differ from the guess.

    Args:
        look: Gives the preview under some choices.
        place: Tells this form from others on the page.
        files: Changes when the input does, which starts the form afresh.
        start: Keywords that were chosen before.
        questions: More to pick from, which only files after the first have.
    """
    before, start, key = start, start or {}, f"{place} {hash(files)}"
    layout: Layout = st.session_state.get(f"{key} layout", start.get("layout", "long"))
    by_file = st.session_state.get(f"{key} by file", start.get("annotator_from_file", False))
    options = Recipe(layout=layout, annotator_from_file=by_file and layout == "long")
    try:
        shown = _remembered(look, place, files, options)
    except InputError as error:
        show_error(error)
        shown = None
    if shown is None and layout == "long" and not by_file:
        return {}
    about, table, bar = st.container(), st.container(), st.container(horizontal=True, gap="large")
    if shown is None or (shown.format and not shown.exported):
        first = LAYOUTS.index(start.get("layout", "long"))
        bar.radio("Layout", LAYOUTS, first, _LAYOUTS.get, f"{key} layout", horizontal=True)
    # An export names its annotators, except that each Label Studio has its own user 1.
    may_be_own = shown is None or not shown.exported or shown.format.startswith("Label Studio")
    if layout == "long" and (by_file or (may_be_own and not (shown and shown.people))):
        bar.checkbox(
            "Each file or sheet is one annotator",
            start.get("annotator_from_file", False),
            f"{key} by file",
            help="They are named after their file or sheet.",
        )
    if shown is None:
        return {"layout": layout}
    offered = list(dict.fromkeys([*shown.questions, *questions]))
    question = start.get("question") if len(offered) < 2 else None
    if len(offered) > 1:
        guess = "" if questions else shown.question
        picked = _pick(bar, offered, start.get("question") or guess, f"{key} question")
        if picked and (picked != guess or start.get("question")):
            as_before = matching([picked], start.get("question") or "")
            question = start["question"] if as_before else picked
            try:
                choices = replace(options, question=picked)
                shown = _remembered(look, place, files, choices) or shown
            except InputError as error:
                show_error(error)
    format = f": {shown.format}" if shown.format and not shown.missing else ""
    about.markdown(f"**{literal(shown.source)}**{format}. The first rows:")
    table.dataframe(shown.rows, hide_index=True, alt="first rows of the file")
    if shown.people:
        table.caption(literal(f"Each file or sheet is one annotator: {listed(shown.people)}."))
    missing = _marks(bar, start.get("missing", ()), f"{key} missing")
    columns = _corrections(shown, start.get("columns", {}), f"{key} {layout} {shown.question}")
    if columns.get("question") == "":
        question = None
    if options.annotator_from_file:
        columns.pop("annotator", None)
    kind = choose_label_type(None if "label" in columns else shown.guess, before, key)
    return kind | {
        "columns": columns,
        "question": question,
        "layout": layout,
        "missing": missing,
        "annotator_from_file": options.annotator_from_file,
    }


def _marks(bar: Any, before: str | Sequence[str], key: str) -> list[str]:
    chosen = list(map(str, before if is_list_like(before) else [before]))
    marks: list[str] = bar.multiselect(
        "No answer",
        list(dict.fromkeys([*chosen, *_USUAL_MARKS])),
        chosen,
        key=key,
        accept_new_options=True,
        placeholder="Only empty cells",
        help="Marks that stand for a missing answer, and are no label. Pick or type any.",
        width=220,
    )
    return marks


def _remembered(look: Look, place: str, files: Hashable, choices: Recipe) -> Preview | None:
    """A form's previews are kept for as long as it has the same files."""
    held, previews = st.session_state.get(f"{place} previews", (None, {}))
    previews = previews if held == files else {}
    st.session_state[f"{place} previews"] = files, previews
    key = choices.layout, choices.question, choices.annotator_from_file
    if key not in previews:
        with st.spinner("Looking at the table"), _visitors_limits():
            previews[key] = look(choices)
    return cast(Preview | None, previews[key])


def _visitors_limits() -> AbstractContextManager[None]:
    return limits.for_a_visitor() if is_public() else nullcontext()


def _pick(bar: Any, questions: Sequence[str], first: str, key: str) -> str | None:
    chosen = matching(questions, first) if first else []
    picked: str | None = bar.selectbox(
        "Question",
        questions,
        questions.index(chosen[0]) if chosen else None,
        key=key,
        placeholder=f"Pick one of {len(questions):,}",
        help="A project holds the answers to one question.",
        width=320,
    )
    return picked


def _corrections(shown: Preview, before: Mapping[str, str], key: str) -> dict[str, str]:
    chosen = _selectors(shown, _MAIN_ROLES, before, key)
    if _MORE_ROLES.keys() & shown.roles.keys():
        with st.expander("More columns"):
            chosen |= _selectors(shown, _MORE_ROLES, before, key)
    if open_roles := [
        _MAIN_ROLES[role][0].lower() for role in shown.missing if not chosen.get(role)
    ]:
        st.warning(
            f"Choose a column for each of these, or another layout: {', '.join(open_roles)}.",
            icon=":material/help:",
        )
    kept = {role: name for role, name in before.items() if role not in chosen}
    return kept | {
        role: header
        for role, header in chosen.items()
        if header != shown.roles[role] or role in before
    }


def _selectors(
    shown: Preview, roles: Mapping[str, tuple[str, str]], before: Mapping[str, str], key: str
) -> dict[str, str]:
    chosen, options = {}, ["", *shown.headers]
    places = st.columns(_ACROSS)
    for number, role in enumerate(role for role in roles if role in shown.roles):
        first = before.get(role, shown.roles[role])
        first = next(iter(matching(options, first)), "")
        header = places[number % _ACROSS].selectbox(
            roles[role][0],
            options,
            options.index(first),
            lambda header: header or "None",
            key=f"{key} {role}",
            help=roles[role][1],
        )
        # Keep the earlier spelling, or the project would treat it as a different choice.
        chosen[role] = before[role] if role in before and header == first else header
    return chosen
