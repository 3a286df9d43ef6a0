"""Managing people: the same rules serve the web pages and `cmpa people`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cmpa_core.core.errors import InputError
from cmpa_core.project import Journal, Workspace
from cmpa_core.project.database import DATABASE, LOCAL_ADMIN, ROLES, Database, NotAllowed, Role
from cmpa_core.server.accounts import Account, Accounts, Link, dead_link, folded, name_taken

OWNER = Account(LOCAL_ADMIN, manages=True)
"""Whoever runs the command on the server's own machine."""

INVITATION_DAYS, _RESET_DAYS, _MOST_DAYS = 7, 1, 90


class Team:
    """The people of a workspace. Each method takes the account `by` which it is done."""

    def __init__(self, workspace: str | Path | None) -> None:
        self.folder = Workspace(workspace).folder
        self.accounts = Accounts(self.folder)

    def workspace_of(self, account: Account) -> Workspace:
        """The workspace as this person may see and change it."""
        return Workspace(self.folder, account.name, manages=account.manages)

    def members(self, by: Account, project: str) -> dict[str, Role]:
        """The role of each person in a project."""
        people = self._journal(by, project).database.people()
        return {each.name: each.role for each in people if each.name and each.role}

    def set_role(self, by: Account, name: str, project: str, role: Role | None) -> None:
        """Change the role of someone in a project. Anyone else must accept an invitation."""
        account, journal = self._account(name), self._journal(by, project)
        if not by.manages and account.name not in self.members(by, project):
            raise _nobody(name)
        if account.manages and role != "admin":
            raise InputError(f"{name} manages the server.", "They are an admin of every project.")
        if account == by:
            raise InputError("You cannot change your own role.", "Ask another admin.")
        journal.database.set_role(account.name, role)

    def remove(self, by: Account, name: str, project: str | None = None) -> None:
        """Take someone out of a project, or out of the server. Their work keeps their name."""
        if project is not None:
            self.set_role(by, name, project, None)
            return
        account = self._in_care_of(by, name)
        if account == by:
            raise InputError("You cannot remove yourself.", "Ask another admin.")
        self.accounts.close(account.name)
        for each in Workspace(self.folder, account.name).roles():
            self._journal(by, each).database.set_role(account.name, None)

    def revoke(self, name: str) -> None:
        """End someone's sessions, tokens and reset links."""
        self.accounts.revoke_all(self._account(name).name)

    def admit(self, name: str, project: str, role: Role) -> Account:
        """Give someone a role, with an account that has no password if they have none."""
        self._journal(OWNER, project)
        account = self.accounts.reopen(name) or self.accounts.add(name, None)
        if self.members(OWNER, project).get(account.name) != role:
            self.set_role(OWNER, account.name, project, role)
        return account

    def invite(
        self, by: Account, project: str | None, role: Role | None, days: float = INVITATION_DAYS
    ) -> str:
        """A link for one person to take a role in a project, or else to manage the server."""
        if not 0 < days <= _MOST_DAYS:
            raise InputError("A link must expire.", f"Give up to {_MOST_DAYS} days.")
        if project is None and not by.manages:
            raise NotAllowed("Only someone who manages the server can invite another.")
        if project is not None and role not in ROLES:
            raise InputError("An invitation needs a role.", f"Choose from: {', '.join(ROLES)}.")
        scope = None if project is None else self._journal(by, project).scope
        secret = self.accounts.issue("invitation", days, maker=by.name, project=scope, role=role)
        return self._address(secret)

    def first_link(self) -> str | None:
        """A link that makes the admin, while there is none. Any earlier one is withdrawn."""
        if any(each.manages for each in self.accounts.everyone()):
            return None
        for link in self.accounts.links():
            if link.kind == "invitation" and link.project is None:
                self.accounts.use_up(link)
        return self.invite(OWNER, None, None, _RESET_DAYS)

    def reset_link(self, by: Account, name: str) -> str:
        """A link with which someone sets a new password."""
        account = self._in_care_of(by, name)
        secret = self.accounts.issue("reset", _RESET_DAYS, name=account.name, maker=by.name)
        return self._address(secret)

    def links(self, by: Account) -> list[tuple[Link, str]]:
        """The open links that this person may withdraw, each with what it is for."""
        projects = {scope: name for name, scope in self._scopes(by)}
        described = []
        for link in self.accounts.links():
            if link.project in projects:
                described.append((link, f"{link.role} of {projects[link.project]}"))
            elif by.manages or link.maker == by.name:
                joining = "a deleted project" if link.project else "admin of the server"
                described.append((link, f"new password for {link.name}" if link.name else joining))
        return described

    def withdraw(self, by: Account, number: int) -> None:
        link = next((each for each, _ in self.links(by) if each.id == number), None)
        if link is None:
            raise InputError(f"There is no open link {number}.", "It may have been used.")
        self.accounts.use_up(link)

    def look_up(self, secret: str) -> tuple[Link, str | None]:
        """A link and the name of its project, if whoever made it could still make it."""
        link = self.accounts.link(secret)
        maker = link and (self.accounts.named(link.maker) if link.maker else OWNER)
        if link and maker:
            with suppress(InputError):
                if link.name:
                    self._in_care_of(maker, link.name)
                elif link.project:
                    names = [name for name, it in self._scopes(maker) if it == link.project]
                    if len(names) != 1:  # it has gone, or its folder was copied
                        raise dead_link()
                    return link, names[0]
                return link, None
        raise dead_link()

    def follow(self, secret: str, name: str, password: str, signed_in: Account | None) -> Account:
        """Use a link: set a password, or take its role with a new account or the present one."""
        link, project = self.look_up(secret)
        if link.name:
            self.accounts.reset(link, password)
            return self._account(link.name)
        if account := signed_in:
            self.accounts.use_up(link)
        else:
            if self.has_a_role(name):
                raise name_taken()  # as in a project that came from another server
            account = self.accounts.add(name, password, link=link)
        if project is None:
            self.accounts.promote(account.name)
        elif link.role and self.workspace_of(account).roles(link.role).get(project) is None:
            Journal(self.folder / project / DATABASE, person=link.maker).database.set_role(
                account.name, link.role
            )
        return self._account(account.name)

    def has_a_role(self, name: str) -> bool:
        """Whether any project, even a deleted one, gives a role to this name."""
        return any(folded(name) == folded(each) for each in self._names_with_a_role())

    def _journal(self, by: Account, project: str) -> Journal:
        folder = self.workspace_of(by).folder_of(project, "admin")
        return Journal(folder / DATABASE, person=by.name)

    def _scopes(self, by: Account) -> Iterator[tuple[str, str]]:
        """A link names its project by the scope, which a rename keeps and a namesake lacks."""
        for name in self.workspace_of(by).roles("admin"):
            with suppress(InputError):
                yield name, self._journal(by, name).scope

    def _account(self, name: str) -> Account:
        if (account := self.accounts.named(name)) is None:
            raise _nobody(name)
        return account

    def _in_care_of(self, by: Account, name: str) -> Account:
        """An account that `by` may reset or close: one that reaches nothing that they do not."""
        account = self._account(name)
        theirs, own = self.workspace_of(account).roles(), self.workspace_of(by).roles("admin")
        if not by.manages and (account.manages or not theirs or theirs.keys() - own.keys()):
            cause = f"{name} is not only in projects of which you are an admin."
            raise NotAllowed(cause, "Ask whoever manages the server.")
        return account

    def _names_with_a_role(self) -> Iterator[str]:
        for database in (
            *self.folder.glob(f"*/{DATABASE}"),
            *self.folder.glob(f".*/*/*/{DATABASE}"),
        ):
            with suppress(InputError):
                yield from (each.name for each in Database(database).people() if each.role)

    def _address(self, secret: str) -> str:
        return f"{self.accounts.url}/join/{secret}"


def _nobody(name: str) -> InputError:
    return InputError(f"There is nobody called {name!r}.", "Invite them first.")
