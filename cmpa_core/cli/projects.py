"""`cmpa projects`: list the projects in a workspace, and look after one of them."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.cli import terminal
from cmpa_core.cli.options import WorkspaceFolder
from cmpa_core.core.errors import InputError
from cmpa_core.project import ImportRecord, Listing, Project, Workspace

_SIZES = ("markables", "annotators", "judgments")
_COUNTS = (*_SIZES, "verdicts")

Name = Annotated[str, typer.Argument(metavar="NAME", help="A project in the workspace.")]
Attached = Annotated[Path | None, typer.Option(metavar="FILE")]

projects = typer.Typer()


@projects.callback(invoke_without_command=True)
def list_projects(
    context: typer.Context,
    workspace: WorkspaceFolder = None,
    deleted: Annotated[
        bool, typer.Option("--deleted", help="List the deleted ones instead.")
    ] = False,
) -> None:
    """List the projects, the last changed first; or look after one."""
    context.obj = workspace
    if context.invoked_subcommand:
        return
    opened = Workspace(workspace)
    if listings := opened.deleted() if deleted else opened.projects():
        terminal.tell(f"{'Deleted projects' if deleted else 'Projects'} in {opened.folder}")
        _report_listings(listings, "Deleted" if deleted else "Changed")
    elif deleted:
        terminal.tell(f"No deleted projects in {opened.folder}.")
    else:
        terminal.tell(f"No projects in {opened.folder}. Start one with: cmpa INPUT")


@projects.command()
def imports(context: typer.Context, name: Name, workspace: WorkspaceFolder = None) -> None:
    """List a project's imports, the oldest first, with the counts after each."""
    records = _workspace(context, workspace).open(name).imports()
    terminal.report(f"{'Time':16}{_headers(_SIZES)}  Import")
    for record in records:
        terminal.report(f"{_local(record.time)}{_figures(record, _SIZES)}  {_what(record)}")


@projects.command()
def undo(context: typer.Context, name: Name, workspace: WorkspaceFolder = None) -> None:
    """Undo a project's last import. Verdicts and rulings stay."""
    project = _workspace(context, workspace).open(name)
    with terminal.showing_progress() as progress:
        undone = project.undo_import(progress=progress)
    terminal.report(f"Undid the import of {_local(undone.time)} ({_what(undone)}).")
    terminal.report(f"Judgments: {project.imports()[-1].judgments:,}, from {undone.judgments:,}")
    if undone.files:
        terminal.tell(f"The files of undone imports are in {project.folder / 'undone'}")


@projects.command()
def attach(
    context: typer.Context,
    name: Name,
    gold: Attached = None,
    texts: Attached = None,
    controls: Attached = None,
    annotators: Attached = None,
    machines: Attached = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Give a project gold, texts, controls or annotator facts, in place of any that it has.

    A file of machines' labels is added to the earlier ones.
    """
    if not (gold or texts or controls or annotators or machines):
        raise InputError(
            "There is nothing to attach.",
            "Give --gold, --texts, --controls, --annotators or --machines.",
        )
    project = _workspace(context, workspace).open(name)
    with terminal.showing_progress() as progress:
        project.attach(
            gold=gold,
            texts=texts,
            controls=controls,
            annotators=annotators,
            machines=machines,
            progress=progress,
        )
    terminal.caution(project.corpus().receipt.notes, [])
    _report_attachments(project)


@projects.command()
def detach(
    context: typer.Context,
    name: Name,
    kind: Annotated[
        str, typer.Argument(metavar="KIND", help="gold, texts, controls, annotators or machines.")
    ],
    workspace: WorkspaceFolder = None,
) -> None:
    """Remove a project's file of gold, texts, controls, facts about annotators, or machines."""
    project = _workspace(context, workspace).open(name)
    with terminal.showing_progress() as progress:
        project.detach(kind, progress)
    _report_attachments(project)


@projects.command()
def rename(
    context: typer.Context,
    name: Name,
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Give a project another name."""
    _workspace(context, workspace).rename(name, new_name)
    terminal.report(f"Renamed {name} to {new_name}.")


@projects.command()
def delete(context: typer.Context, name: Name, workspace: WorkspaceFolder = None) -> None:
    """Delete a project. It can be restored."""
    _workspace(context, workspace).delete(name)
    terminal.report(f"Deleted {name}. `cmpa projects restore` brings it back.")


@projects.command()
def restore(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(metavar="NAME|FILE", help="A deleted project, or a backup.")
    ],
    new_name: Annotated[
        str | None, typer.Argument(metavar="[NEW_NAME]", help="If its old name is taken.")
    ] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Bring back the project of this name that was deleted last, or the one in a backup."""
    opened = _workspace(context, workspace)
    if Path(name).is_file() and all(each.name != name for each in opened.deleted()):
        new_name = opened.restore_backup(name, new_name).name
    else:
        opened.restore(name, new_name)
    terminal.report(f"Restored {new_name or name}.")
    people = opened.open(new_name or name).journal.database.people()
    if roles := [f"{each.name} ({each.role})" for each in people if each.name and each.role]:
        terminal.report(f"On a server, these people have their roles again: {', '.join(roles)}.")


@projects.command()
def backup(
    context: typer.Context,
    name: Name,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Default: NAME and the time, as a zip.")
    ] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Write a project to one file. Others may go on working meanwhile."""
    stamped = f"{name}-{datetime.now().astimezone():%Y%m%d-%H%M%S}.zip"
    file = (file or Path()) / stamped if file is None or file.is_dir() else file
    _workspace(context, workspace).backup(name, file)
    terminal.report(f"Wrote {file}. `cmpa projects restore FILE` makes a project of it.")


def _report_attachments(project: Project) -> None:
    files = ", ".join(f"{kind} ({name})" for kind, name in project.attachments().items())
    terminal.report(f"{project.name} has {files or 'no attached file'}.")


def _workspace(context: typer.Context, folder: Path | None) -> Workspace:
    """`--workspace` may stand before the subcommand or after it."""
    return Workspace(folder or context.obj)


def _report_listings(listings: list[Listing], when: str) -> None:
    width = max(len("Name"), *(len(listing.name) for listing in listings))
    terminal.report(f"{'Name':{width}}  {when:16}{_headers(_COUNTS)}")
    for listing in listings:
        about = listing.problem or _local(listing.changed) + _figures(listing, _COUNTS)
        terminal.report(f"{listing.name:{width}}  {about}")


def _what(record: ImportRecord) -> str:
    return f"{record.action}: {', '.join(record.files)}" if record.files else record.action


def _local(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"


def _headers(names: tuple[str, ...]) -> str:
    return "".join(f"{name.capitalize():>12}" for name in names)


def _figures(row: Listing | ImportRecord, names: tuple[str, ...]) -> str:
    return "".join(f"{getattr(row, name):>12,}" for name in names)
