"""Looking after the open project: its attached files, its imports, and its name."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core import Corpus, InputError, Project
from cmpa_core.core.findings import Finding
from cmpa_core.core.progress import Progress
from cmpa_core.plots.blocks import whole
from cmpa_core.ui.app import session
from cmpa_core.ui.app.cache import progress_in
from cmpa_core.ui.data import drop_box
from cmpa_core.ui.data.drop_box import ROLES
from cmpa_core.ui.data.updating import local_time
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets.text import literal, show_error

_MATCHES_NOTHING = {
    "gold": "gold_other_ids",
    "texts": "texts_other_ids",
    "controls": "controls_other_ids",
    "annotators": "facts_unmatched",
}


def show_outcome() -> None:
    """Show the result or error of the last button, visibly wherever the page is scrolled to."""
    outcome = st.session_state.pop(session.OUTCOME, None)
    if isinstance(outcome, InputError):
        st.toast(literal(outcome), icon=":material/error:", duration="infinite")
    elif outcome:
        st.toast(literal(outcome), icon=":material/check_circle:", duration="long")


def show_attachments(project: Project) -> None:
    attached, stamp = project.attachments(), project.stamp
    for kind, name in attached.items():
        title = ROLES[kind].title
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{title}: **{literal(name)}**", width="stretch")
            removal = partial(_detach, project, kind, stamp)
            _button(f"Remove {title.lower()}", f"remove {kind} of {stamp}", removal)
    st.caption(
        "Gold and texts that are in the files of judgments stay with those files."
        if attached
        else "There are none. Drop gold, texts or facts about annotators in the box above."
    )


def offer_attaching(project: Project, files: dict[str, Any]) -> None:
    """A button that adds gold, texts and so on to the open project."""
    for kind, name in project.attachments().items():
        if kind in files and kind != "machines":  # only machines' files add up
            st.caption(f"It takes the place of {literal(name)}.")
    if not st.button("Add to this project", type="primary", icon=":material/add:"):
        return
    place = st.empty()
    try:
        st.session_state[session.OUTCOME] = _attach(project, files, progress_in(place))
    except InputError as error:
        with place:
            show_error(error)
        return
    drop_box.empty()
    st.rerun()


def show_imports(project: Project, noun: str) -> None:
    rows = pd.DataFrame([asdict(each) for each in reversed(project.imports())])
    rows = rows.assign(time=rows["time"].map(local_time), files=rows["files"].str.join(", "))
    columns = {"time": "Time", "action": "Import", "files": "Files"}
    counts = {"markables": whole(f"{noun.capitalize()}s")}
    counts |= {name: whole(name.capitalize()) for name in ("annotators", "judgments")}
    show_table(rows.drop(columns=["stamp", "person"]), "imports", columns | counts, visible=5)
    offer_undo(project)


def offer_undo(project: Project) -> None:
    """A button that undoes the import shown as the last, and never one that arrives before the
    click."""
    *earlier, last = project.imports()
    if not earlier:
        return
    with st.popover("Undo the last import", icon=":material/undo:", key=f"undo {last.stamp}"):
        st.markdown(
            f"The corpus goes back to how it was before {local_time(last.time)}, with "
            f"{earlier[-1].judgments:,} judgments. Decisions and rulings stay."
        )
        _button("Undo it", f"undo it {last.stamp}", partial(_undo, project, last.stamp))


def show_naming(project: Project) -> None:
    name, key = project.name, f"new name for {project.name}"
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"
    ):
        with st.form(f"rename {name}", border=False, width=480):
            bar = st.container(horizontal=True, vertical_alignment="bottom")
            bar.text_input("Project name", name, key=key)
            bar.form_submit_button(
                "Rename", on_click=_act, args=[cache(partial(_rename, name, key))]
            )
        with st.popover("Delete the project", icon=":material/delete:", key=f"delete {name}"):
            st.markdown(f"**{literal(name)}** and its decisions can be restored on this page.")
            _button("Delete it", f"delete it {name}", partial(_delete, name))


def show_deleted() -> None:
    """List deleted projects.

    Of several with one name, only the latest can be restored, so only it is offered.
    """
    latest = {each.name: each for each in reversed(session.workspace().deleted())}
    for name, listing in reversed(latest.items()):
        about = (
            listing.problem or f"judgments: {listing.judgments:,}, decisions: {listing.verdicts:,}"
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            _button("Restore", f"restore {listing.changed}", partial(_restore, name))
            deleted = local_time(listing.changed)
            st.markdown(f"**{literal(name)}**, deleted {deleted} ({literal(about)})")


def offer_restore(name: str) -> None:
    _button("Restore the project", "restore the open project", partial(_restore, name))


def _button(label: str, key: str, action: Callable[[], str]) -> None:
    """The second click of a double click gets the outcome of the first, and does nothing."""
    st.button(label, key=key, on_click=_act, args=[cache(action)])


def _act(action: Callable[[], str]) -> None:
    try:
        st.session_state[session.OUTCOME] = action()
    except InputError as error:
        st.session_state[session.OUTCOME] = error


def _attach(project: Project, files: dict[str, Any], progress: Progress) -> str:
    """Attach the files and say so; but take them out again if one has nothing on this corpus."""
    stamp, before = project.stamp, project.corpus()
    project.attach(**files, progress=progress)
    if (attached := project.stamp) == stamp:
        return "The project has these files already."
    after = project.corpus()
    if useless := unmatched_files(after, files):
        project.undo_import(attached)
        cause = " ".join(["A file names nothing in this project.", *map(str, useless)])
        raise InputError(cause, "Nothing was added.")
    added = " and ".join(ROLES[kind].title.lower() for kind in files)
    notes = [note for note in after.receipt.notes if note not in before.receipt.notes]
    return " ".join([f"Added the {added}.", *notes])


def unmatched_files(corpus: Corpus, roles: Collection[str] = ROLES) -> list[Finding]:
    """The findings which say that a file of one of these roles names nothing in the corpus."""
    codes = {code for role, code in _MATCHES_NOTHING.items() if role in roles}
    return [each for each in corpus.receipt.findings if each.code in codes]


def _detach(project: Project, kind: str, seen: str) -> str:
    if project.stamp != seen:
        raise InputError("The project has changed, so nothing was removed.", "Look at it again.")
    project.detach(kind)
    return f"Removed the {ROLES[kind].title.lower()}. To get the file back, undo the last import."


def _undo(project: Project, seen: str) -> str:
    if all(each.stamp != seen for each in project.imports()):
        return "That import has been undone."
    undone = project.undo_import(seen)
    return f"Undid the import of {local_time(undone.time)}."


def _rename(name: str, key: str) -> str:
    new_name = st.session_state[key].strip()
    session.workspace().rename(name, new_name)
    session.open_project(new_name)
    return f"The project is called {new_name} now."


def _delete(name: str) -> str:
    session.workspace().delete(name)
    session.open_project(session.DEMO)
    return f"Deleted {name}. The Data page can restore it."


def _restore(name: str) -> str:
    session.workspace().restore(name)
    session.open_project(name)
    return f"Restored {name}."
