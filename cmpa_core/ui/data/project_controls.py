"""Looking after the open project: its attached files, its imports, and its name."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial

import pandas as pd
import streamlit as st

from cmpa_core import InputError, Project
from cmpa_core.plots.blocks import whole
from cmpa_core.readers import Upload
from cmpa_core.ui.app import session
from cmpa_core.ui.app.cache import progress_in
from cmpa_core.ui.data.opening import COMPANIONS, companion_columns
from cmpa_core.ui.data.updating import local_time
from cmpa_core.ui.tables import show_table
from cmpa_core.widgets.text import literal, show_error


def show_outcome() -> None:
    """Show the result or error of the last button, visibly wherever the page is scrolled to."""
    outcome = st.session_state.pop(session.OUTCOME, None)
    if isinstance(outcome, InputError):
        st.toast(literal(outcome), icon=":material/error:", duration="infinite")
    elif outcome:
        st.toast(literal(outcome), icon=":material/check_circle:", duration="long")


def show_attachments(project: Project) -> None:
    attached, stamp = project.attachments(), project.stamp
    for column, (kind, (title, holds, help)) in companion_columns():
        key = f"{kind} of {stamp}"  # a new key empties the uploader
        with column:
            if kind in attached:
                st.markdown(f"{title}: **{literal(attached[kind])}**", help=help)
                removal = partial(_detach, project, kind, stamp)
                _button(f"Remove {title.lower()}", f"remove {key}", removal)
            if kind in attached and kind != "machines":  # only machines' files add up
                continue
            if file := st.file_uploader(f"Add {title.lower()}: {holds}", key=key, help=help):
                _attach(project, kind, Upload(file.name, file.getvalue()))
    st.caption("Gold and texts that are in the files of judgments stay with those files.")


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


def _attach(project: Project, kind: str, file: Upload) -> None:
    place, before = st.empty(), project.stamp
    try:
        project.attach(**{kind: file}, progress=progress_in(place))
    except InputError as error:
        with place:
            show_error(error)
        return
    if project.stamp == before:  # the uploader still holds the file, so a rerun would never end
        place.caption("The project has this file already.")
        return
    st.session_state[session.OUTCOME] = (
        f"The project has {file.name} as its {COMPANIONS[kind][0].lower()} now."
    )
    st.rerun()


def _detach(project: Project, kind: str, seen: str) -> str:
    if project.stamp != seen:
        raise InputError("The project has changed, so nothing was removed.", "Look at it again.")
    project.detach(kind)
    return f"Removed the {COMPANIONS[kind][0].lower()}. To get the file back, undo the last import."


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
    return f"Deleted {name}. The Deleted tab can restore it."


def _restore(name: str) -> str:
    session.workspace().restore(name)
    session.open_project(name)
    return f"Restored {name}."
