"""`cmpa people`: who may use a workspace's server, and in which role."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.cli import terminal
from cmpa_core.cli.options import WorkspaceFolder
from cmpa_core.core.errors import InputError
from cmpa_core.project import Workspace
from cmpa_core.project import history as events
from cmpa_core.project.database import Role
from cmpa_core.server.team import INVITATION_DAYS, OWNER, Team

Name = Annotated[str, typer.Argument(metavar="NAME", help="A person.")]
InProject = Annotated[str, typer.Option("--project", metavar="P")]
MaybeProject = Annotated[str | None, typer.Option("--project", metavar="P")]
WithRole = Annotated[Role, typer.Option("--role")]

people = typer.Typer()


@people.callback(invoke_without_command=True)
def list_people(context: typer.Context, workspace: WorkspaceFolder = None) -> None:
    """List the people of `cmpa serve` and the open links; or manage them."""
    context.obj = workspace
    if context.invoked_subcommand:
        return
    team = Team(workspace)
    for account in team.accounts.everyone():
        roles = team.workspace_of(account).roles().items()
        about = ", ".join(f"{its} of {project}" for project, its in roles) or "no role"
        terminal.report(f"{account.name}: {'admin of the server' if account.manages else about}")
    for link, purpose in team.links(OWNER):
        until = datetime.fromtimestamp(link.expires).astimezone()
        terminal.report(f"Link {link.id}: {purpose}, until {until:%Y-%m-%d %H:%M}")


@people.command()
def invite(
    context: typer.Context,
    role: WithRole,
    project: MaybeProject = None,
    days: Annotated[float, typer.Option(metavar="N", help="Until it expires.")] = INVITATION_DAYS,
    workspace: WorkspaceFolder = None,
) -> None:
    """Print a link for one person. An admin without a project is the whole server's."""
    if project is None and role != "admin":
        raise InputError(f"A {role} needs a project.", "Give --project.")
    terminal.report(_team(context, workspace).invite(OWNER, project, role, days))


@people.command()
def withdraw(
    context: typer.Context,
    link: Annotated[int, typer.Argument(metavar="LINK", help="Its number in the list.")],
    workspace: WorkspaceFolder = None,
) -> None:
    """End a link that has not been used."""
    _team(context, workspace).withdraw(OWNER, link)


@people.command()
def token(
    context: typer.Context,
    name: Name,
    role: WithRole,
    project: InProject,
    workspace: WorkspaceFolder = None,
) -> None:
    """Give someone a role, adding them if need be, and print a token for their programs."""
    team = _team(context, workspace)
    terminal.report(team.accounts.issue("token", None, name=team.admit(name, project, role).name))


@people.command("role")
def set_role(
    context: typer.Context,
    name: Name,
    role: WithRole,
    project: InProject,
    workspace: WorkspaceFolder = None,
) -> None:
    """Give someone who has an account a role in a project."""
    _team(context, workspace).set_role(OWNER, name, project, role)


@people.command()
def reset(context: typer.Context, name: Name, workspace: WorkspaceFolder = None) -> None:
    """Print a link with which someone sets a new password."""
    terminal.report(_team(context, workspace).reset_link(OWNER, name))


@people.command()
def revoke(context: typer.Context, name: Name, workspace: WorkspaceFolder = None) -> None:
    """End someone's tokens and sessions. They keep their roles and password."""
    _team(context, workspace).revoke(name)


@people.command()
def remove(
    context: typer.Context,
    name: Name,
    project: MaybeProject = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Take someone out of a project, or else out of the server. Their work stays."""
    _team(context, workspace).remove(OWNER, name, project)


@people.command()
def history(
    context: typer.Context,
    project: InProject,
    last: Annotated[int, typer.Option(metavar="N", min=1, help="How many to print.")] = 100,
    workspace: WorkspaceFolder = None,
) -> None:
    """Print who did what in a project, the latest first."""
    database = Workspace(workspace or context.obj).open(project).store.database
    for each in events.history(database, 0, last)[0]:
        terminal.report(
            "  ".join([each.time[:19], each.person or "-", each.what, each.about, each.details])
        )


@people.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Copy the accounts. To restore them, put the file in the workspace as .people.sqlite."""
    _team(context, workspace).accounts.back_up(file)
    terminal.report(f"Wrote {file}. To restore it, put it in the workspace as .people.sqlite.")


def _team(context: typer.Context, folder: Path | None) -> Team:
    """`--workspace` may stand before the subcommand or after it."""
    return Team(folder or context.obj)
