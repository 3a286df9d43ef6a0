"""A folder of projects, and finding the project that some input files belong to."""

import json
import os
import shlex
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import combinations, takewhile
from pathlib import Path
from typing import Any

import platformdirs

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus.doubts import same_task
from cmpa_core.project import backups, importing, imports
from cmpa_core.project.adopting import ConfirmReplacement, reopen
from cmpa_core.project.atomic import explaining, make_folder, settle, sweep, unfinished_in
from cmpa_core.project.contents import Contents
from cmpa_core.project.database import (
    DATABASE,
    LOCAL_ADMIN,
    VERSION,
    Database,
    NotAllowed,
    Role,
    covers,
    locked,
    now,
)
from cmpa_core.project.importing import Confirm
from cmpa_core.project.journal import IN_FORCE, Journal, remembered
from cmpa_core.project.migrations import opened
from cmpa_core.project.migrations.schema_1 import count_verdicts
from cmpa_core.project.names import check_name, default_names
from cmpa_core.project.project import Project
from cmpa_core.project.sources import COPIES, Given, Originals, describe, refuse_paths
from cmpa_core.project.store import Store

_DELETED = ".deleted"
_FORMER_NAMES = "former names"  # their key in a journal, each with the time when it was given up
_DELETED_AT = "%Y%m%dT%H%M%S.%f%z"  # each deletion has a folder of this name


@dataclass(frozen=True)
class Listing:
    """A project at a glance, as `Workspace.projects` lists it.

    Attributes:
        name: The project's name.
        changed: When it last changed; ISO 8601 in UTC.
        markables: How many markables its corpus has.
        annotators: How many annotators.
        judgments: How many judgments.
        verdicts: How many verdicts are in force.
        problem: Why the project cannot be opened; empty if it can.
    """

    name: str
    changed: str = ""
    markables: int = 0
    annotators: int = 0
    judgments: int = 0
    verdicts: int = 0
    problem: str = ""


class Workspace:
    """A folder with a subfolder for each project. It is made when the first project is.

    Args:
        folder: Where the projects are. By default, the dashboard's, in the user's data folder.
        person: Who has signed in. They reach only the projects in which they have a role, and give
            files only as uploads. By default, whoever works on this machine.
        manages: Whether that person is an admin of every project.

    Examples:
        >>> from pathlib import Path
        >>> import cmpa_core as cmpa
        >>> _ = Path("pets.csv").write_text("markable,annotator,label\\n1,ann,cat\\n1,bob,dog")
        >>> workspace = cmpa.Workspace("projects")
        >>> workspace.adopt("pets.csv")
        Project('pets')
        >>> [(each.name, each.judgments) for each in workspace.projects()]
        [('pets', 2)]
    """

    def __init__(
        self, folder: str | Path | None = None, person: str = LOCAL_ADMIN, *, manages: bool = False
    ) -> None:
        if folder is None:
            folder = platformdirs.user_data_path("community-mpa", appauthor=False) / "projects"
        self.folder = Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111 (raises on ~name)
        self.person, self.manages = person, manages or person == LOCAL_ADMIN

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    def projects(self) -> list[Listing]:
        """List the projects, without reading any corpus.

        Returns:
            A listing of each, the last changed first. It has the `name`, the time `changed`, the
                counts of `markables`, `annotators`, `judgments` and `verdicts`, and any `problem`
                that keeps the project from opening.

        Raises:
            InputError: If the workspace's folder cannot be read.
        """
        listings = [_listing(folder) for folder in self._folders()]
        return sorted(listings, key=lambda listing: listing.changed, reverse=True)

    def open(self, name: str) -> Project:
        """Open a stored project.

        Args:
            name: The project's name.

        Returns:
            The project.

        Raises:
            InputError: If there is none of this name, or it cannot be read.
        """
        return Project(self.folder_of(name, "curator"), self.person)

    def roles(self, least: Role = "player") -> dict[str, Role]:
        """List the roles of the workspace's person.

        Args:
            least: Leave out the projects in which their role is lower.

        Returns:
            Their role in each project, by its name.
        """
        found = {each.name: self._role(each) for each in self._every_folder()}
        return {name: role for name, role in found.items() if role and covers(role, least)}

    def folder_of(self, name: str, role: Role) -> Path:
        """Find a project's folder, for a use that needs a role.

        Args:
            name: The project's name.
            role: The least role that the workspace's person must have in it now.

        Returns:
            The folder.

        Raises:
            InputError: If there is no such project, or their role is lower. Someone who may not
                know of the project gets the same error for both.
        """
        folder = self.folder / name
        if not self._has(name, role):
            raise self._missing(name, role)
        if self.person and self.manages and _role_of(self.person, folder) != "admin":
            with suppress(InputError):  # a damaged project can still be renamed or deleted
                opened(folder / DATABASE).set_role(self.person, "admin")
        return folder

    def create(
        self, name: str | None, *inputs: Given, progress: Progress = silent, **reading: Any
    ) -> Project:
        """Start a new project, which keeps its own copy of the inputs.

        Args:
            name: A name that no project in the workspace has. None names it after the first input.
            *inputs: Files, folders or zips of judgments.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            **reading: Any keyword of `load`.

        Returns:
            The new project.

        Raises:
            InputError: If the name is taken or not allowed, or the inputs cannot be used.
        """
        originals = self._describe(inputs, reading)
        name = next(self._free_names(originals)) if name is None else name
        self._check_free(name)
        if not self._start(name, importing.read_alone(originals, progress)):
            raise _taken(name)
        return self.open(name)

    def adopt(
        self,
        *inputs: Given,
        name: str | None = None,
        keep: bool = True,
        confirm: ConfirmReplacement | None = None,
        confirm_adding: Confirm | None = None,
        always_confirm: bool = False,
        notify: Callable[[Finding], object] | None = None,
        progress: Progress = silent,
        **reading: Any,
    ) -> Project:
        """Open the project for these inputs, starting it or bringing it up to date if need be.

        Verdicts are always kept. So are exports that were added with `Project.update`, if the
        project knows these inputs by their content or their paths. Otherwise files that differ
        replace its corpus, which `Project.undo_import` takes back. Files of another task leave it
        as it is, and get a project of their own.

        Args:
            *inputs: Files, folders or zips of judgments.
            name: The project to use or start. By default, the one that `find` gives, or else a new
                one named after the first input.
            keep: Use the project's options and attached files where `reading` has none.
            confirm: Called with a `Replacement` before other files replace a corpus; it returns
                True to go on. Without it, files that contradict the corpus are refused.
            confirm_adding: Called like the `confirm` of `Project.update`, before files that may
                belong to another task are added to the corpus.
            always_confirm: Call `confirm_adding` before any files are added.
            notify: Called with a finding if the files are of another task than the project's.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            **reading: Any keyword of `load`.

        Returns:
            The project.

        Raises:
            InputError: If the name or the inputs cannot be used, or `confirm` declines. Nothing
                changes then.
        """
        if name is not None:
            check_name(name)
        given, passed = self._describe(inputs, reading), list[str]()
        adding = confirm_adding if always_confirm else importing.where_in_doubt(confirm_adding)
        asking: dict[str, Any] = {"confirm": confirm, "confirm_adding": adding}
        contents = None
        while True:  # again after reading, since another process may have started the project
            owners = (each for each in self._owners(given, name) if each.name not in passed)
            if project := next(owners, None):
                if reopen(project.store, given, keep=keep, progress=progress, **asking):
                    break
                passed.append(project.name)
                name = None
            elif contents is None:
                contents = importing.read_alone(given, progress)
            elif project := self._start_for(name, contents):
                break
        if passed and notify:
            text = (
                f"These files are of another task than the project {passed[0]!r}, which is "
                f"unchanged. They are in the project {project.name!r}."
            )
            notify(Finding("another_task", text, "warning"))
        return project

    def find(self, *inputs: Given, **reading: Any) -> Project | None:
        """Look for the project that `adopt` would use, and change nothing.

        Args:
            *inputs: Files, folders or zips of judgments.
            **reading: Any keyword of `load`.

        Returns:
            The project that was read from these paths, or else one with this content, or None.

        Raises:
            InputError: If an input, or the project that it probably belongs to, cannot be read.
        """
        return next(self._owners(self._describe(inputs, reading), None), None)

    def rename(self, name: str, new_name: str) -> None:
        """Give a project another name. The paths that it was read from still lead to it.

        Args:
            name: Its present name.
            new_name: A name that no other project has.

        Raises:
            InputError: If there is no such project, or the new name is taken or not allowed.
        """
        folder = self.folder_of(name, "admin")
        if new_name != name:
            self._check_free(new_name, unless=folder)
            with suppress(InputError):  # a damaged project can be renamed too
                journal = Journal(folder / DATABASE, person=self.person)
                journal.revise(_FORMER_NAMES, lambda names: (names or {}) | {name: now()})
            self._move(folder, self.folder / new_name)

    def now_called(self, name: str) -> str:
        """Follow a project through any renames.

        Args:
            name: A name that a project has, or had.

        Returns:
            The present name of the project that had it last, even if that one is deleted. If none
                had it, `name` itself.
        """
        if self._has(name):
            return name
        deleted = self._deleted()
        holders = [(time, name) for time, folder in deleted if folder.name == name]
        for folder in [*self._folders(), *(folder for _, folder in deleted)]:
            with suppress(InputError):
                if time := _former_names(folder).get(name):
                    holders.append((time, folder.name))
        return max(holders, default=("", name))[1]

    def delete(self, name: str) -> None:
        """Move a project, whole, to the workspace's `.deleted`, from which `restore` takes it.

        Args:
            name: The project's name.

        Raises:
            InputError: If there is no such project.
        """
        folder = self.folder_of(name, "admin")
        place = self.folder / _DELETED / f"{datetime.now(UTC):{_DELETED_AT}}"
        self._move(folder, place / name)

    def deleted(self) -> list[Listing]:
        """List the deleted projects.

        Returns:
            Listings as from `projects`, the latest first. `changed` is when each was deleted.
        """
        return [replace(_listing(folder), changed=time) for time, folder in self._deleted()]

    def restore(self, name: str, new_name: str | None = None) -> None:
        """Bring back the project of this name that was deleted last.

        Args:
            name: The name that it had.
            new_name: Another name for it, if the old one has been taken since.

        Raises:
            InputError: If no deleted project has this name, or the name to use is taken.
        """
        folder = next((each for _, each in self._deleted() if each.name == name), None)
        if folder is None:
            cause = f"The workspace has no deleted project named {name!r}."
            raise InputError(cause, "List them with: cmpa projects --deleted")
        if not new_name and os.path.lexists(self.folder / name):
            raise InputError(_taken(name).cause, "Rename the project that has it now.")
        self._check_free(new_name or name)
        self._move(folder, self.folder / (new_name or name))
        with suppress(OSError):
            folder.parent.rmdir()

    def backup(self, name: str, file: str | Path) -> None:
        """Write a project to one zip. It is safe while others use the project.

        Args:
            name: The project's name.
            file: The zip to make, which must not exist.

        Raises:
            InputError: If there is no such project, or the file cannot be written.
        """
        refuse_paths(self.person, file)
        backups.write_backup(self.folder_of(name, "admin"), Path(file).absolute())

    def restore_backup(self, file: str | Path, name: str | None = None) -> Project:
        """Make a project from a backup. No existing one is overwritten.

        Args:
            file: What `backup` wrote.
            name: A free name for it; by default, the one that it had.

        Returns:
            The project.

        Raises:
            InputError: If the file is no sound backup, or the name is taken.
        """
        refuse_paths(self.person, file)
        name = name or backups.name_in_backup(Path(file))
        self._check_free(name)

        def fill(draft: Path) -> None:
            backups.unpack_backup(Path(file), draft)
            Journal(draft / DATABASE).set_apart()

        if not self._build(name, fill):
            raise _taken(name)
        return self.open(name)

    def _deleted(self) -> list[tuple[str, Path]]:
        found = []
        for database in self.folder.glob(f"{_DELETED}/*/*/{DATABASE}"):
            with suppress(ValueError):  # a folder that someone else put there
                time = datetime.strptime(database.parents[1].name, _DELETED_AT)
                if self._role(database.parent) == "admin":
                    found.append((time.isoformat(timespec="microseconds"), database.parent))
        return sorted(found, reverse=True)

    def _move(self, folder: Path, target: Path) -> None:
        with locked(folder / DATABASE):
            pass  # only to wait for an update: Windows moves no folder with open files
        with self._writing():
            make_folder(target.parent)
            folder.rename(target)
        settle(target.parent)
        settle(folder.parent)

    def _missing(self, name: str, role: Role) -> InputError:
        if not self.manages:
            cause = f"You do not have the role of {role} in a project named {name!r}."
            return NotAllowed(cause, "It may have been renamed or deleted. Ask its admin.")
        if self._has(later := self.now_called(name)):
            return InputError(f"The project {name!r} is called {later!r} now.", "Use that name.")
        if any(folder.name == later for _, folder in self._deleted()):
            restore = ["cmpa", "projects", "restore", later, "--workspace", str(self.folder)]
            remedy = f"Restore it on the Data page, or run: {shlex.join(restore)}"
            return InputError(f"The project {name!r} was deleted.", remedy)
        names = [folder.name for folder in self._folders()]
        some = ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")
        remedy = f"It has: {some}." if names else "It has no projects yet."
        return InputError(f"The workspace has no project named {name!r}.", remedy)

    def _check_free(self, name: str, unless: Path | None = None) -> None:
        """Refuse a name that is taken, other than by the project in the folder `unless`."""
        check_name(name)
        if namesake := self._namesake(name, unless):
            raise _taken(namesake)

    def _namesake(self, name: str, unless: Path | None = None) -> str | None:
        """What has this name in any case: on Windows and macOS, `Pets` is the folder of `pets`."""
        for each in sorted(self.folder.glob("*"), key=lambda path: path.name != name):
            same = each.name.casefold() == name.casefold()
            if same and not (unless and each.exists() and each.samefile(unless)):
                return each.name
        return None

    def _describe(self, inputs: Sequence[Given], reading: Mapping[str, Any]) -> Originals:
        if not inputs:
            raise InputError("There is nothing to load.", "Name a file, a folder or a zip.")
        self._check_may_start()
        return describe(inputs, reading, self.folder, self.person)

    def _check_may_start(self) -> None:
        if not (self.manages or self.roles("admin")):
            raise NotAllowed("Only an admin starts a project.", "Ask one.")

    def _owners(self, originals: Originals, name: str | None) -> Iterator[Project]:
        """The project of this name; or those that know these paths or this content, best first."""
        if name is not None:
            if self._has(name):
                yield _opened_with(self.folder_of(name, "admin"), originals, self.person)
            return
        claims = []
        for folder in self._folders("admin"):
            with suppress(InputError):
                if any(found := _claim(folder, originals)):
                    claims.append((found, _listing(folder).changed, folder))
        claims.sort(reverse=True)
        _refuse_twins([folder for found, _, folder in claims if found == claims[0][0]])
        for _, _, folder in claims:
            yield _opened_with(self.folder_of(folder.name, "admin"), originals, self.person)
        # An unreadable project may be the one for these inputs, and a new one would hide it.
        for likely in takewhile(self._has, default_names(originals.inputs[0].stem)):
            if not claims and (problem := _listing(self.folder / likely).problem):
                raise InputError(problem, "To start afresh, give the project another name.")

    def _start_for(self, name: str | None, contents: Contents) -> Project | None:
        """A new project, or None if another process has just taken its name."""
        new = name or next(self._free_names(contents.originals))
        if (namesake := self._namesake(new)) and namesake != new:
            raise _taken(namesake)
        if self._start(new, contents):
            return self.open(new)
        if name and not self._has(name):
            if _is_project(self.folder / name):
                raise _taken(name)
            cause = f"The workspace holds a {name!r} that is not a project."
            raise InputError(cause, "Choose another name.")
        return None

    def _start(self, name: str, contents: Contents) -> bool:
        account = imports.account_of(None, contents.originals, "replace")
        return self._build(
            name, lambda at: self._new_store(at).commit("replace", contents, account)
        )

    def _new_store(self, folder: Path) -> Store:
        """An empty project, whose admin is the workspace's person."""
        store = Store(folder, create=True)
        if self.person:
            store.database.set_role(self.person, "admin")
        return Store(folder, self.person) if self.person else store

    def _build(self, name: str, fill: Callable[[Path], None]) -> bool:
        """Build a project in a hidden folder and move it into place.

        Returns False if the name is taken.
        """
        self._check_may_start()
        draft = unfinished_in(self.folder)
        with self._writing():
            try:
                make_folder(draft)
                fill(draft)
                draft.rename(self.folder / name)
            except OSError:
                if os.path.lexists(self.folder / name):
                    return False
                raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        sweep(self.folder)
        settle(self.folder)
        return True

    def _has(self, name: str, role: Role = "curator") -> bool:
        check_name(name)
        return _is_project(self.folder / name) and covers(self._role(self.folder / name), role)

    def _role(self, folder: Path) -> Role | None:
        return "admin" if self.manages else _role_of(self.person, folder)

    def _folders(self, role: Role = "curator") -> list[Path]:
        return [self.folder / name for name in self.roles(role)]

    def _every_folder(self) -> list[Path]:
        with explaining("The workspace cannot be read", str(self.folder)):
            found = sorted(self.folder.iterdir()) if self.folder.exists() else []
        return [each for each in found if not each.name.startswith(".") and _is_project(each)]

    def _free_names(self, originals: Originals) -> Iterator[str]:
        names = default_names(originals.inputs[0].stem)
        return (name for name in names if not self._namesake(name))

    def _writing(self) -> AbstractContextManager[None]:
        return explaining("The workspace cannot be written", str(self.folder))


class _FromCopies(Workspace):
    """For files that a project has laid out itself, whose paths no person named."""

    def _describe(self, inputs: Sequence[Given], reading: Mapping[str, Any]) -> Originals:
        return describe(inputs, reading, self.folder)


def start_with(workspace: Workspace, name: str, contents: Contents) -> Project:
    """A new project with these contents, such as items that nobody has judged."""
    workspace._check_free(name)
    if not workspace._start(name, contents):
        raise _taken(name)
    return workspace.open(name)


def read_again(
    project: Project, options: Mapping[str, Any], progress: Progress = silent
) -> Project:
    """The project with its copy of its export read by these options.

    For another question, it is a project of that question's own.
    """
    store = project.store
    workspace = _FromCopies(project.folder.parent, store.database.person)
    with store.locked(progress):
        last = importing.sole_export(store)
        given = describe([], options, workspace.folder, workspace.person)
        wanted = replace(given.after(last, but=options), inputs=last.inputs)
        if wanted.asked == last.asked:
            importing.replace_with(store, wanted, progress)
            return project
    with wanted.laid_out() as (inputs, files):
        return workspace.adopt(*inputs, progress=progress, **files, **wanted.options.keywords())


def _taken(name: str) -> InputError:
    return InputError(f"The name {name!r} is taken in the workspace.", "Choose another name.")


def _is_project(folder: Path) -> bool:
    return os.path.isfile(folder / DATABASE)  # noqa: PTH113 (pathlib's raises if access is denied)


def _refuse_twins(folders: Sequence[Path]) -> None:
    """Refuse to pick among projects of one task that know the files equally, as a copy does."""
    corpora = (Project(each).corpus() for each in folders)
    if len(folders) > 1 and any(same_task(*two) is not False for two in combinations(corpora, 2)):
        names = ", ".join(sorted(repr(each.name) for each in folders))
        raise InputError(f"Several projects know these files: {names}.", "Say which, by its name.")


def _opened_with(folder: Path, originals: Originals, person: str) -> Project:
    """Open a project. A migration needs the copies of its files, which the originals can mend."""
    try:
        return Project(folder, person)
    except InputError:
        if not _claim(folder, originals)[1]:
            raise
    with explaining("The project cannot be written", folder.name):
        originals.keep(folder / COPIES, originals.everything())
    return Project(folder, person)


# These look into every project of a workspace, so they work without migrating it.


def _role_of(person: str, folder: Path) -> Role | None:
    with suppress(InputError):
        database = Database(folder / DATABASE, person=person)
        with database.transaction() as connection:
            return database.role_in(connection)
    return None


def _claim(folder: Path, originals: Originals) -> tuple[bool, bool]:
    """Whether a project's corpus was read from these paths, and whether from this content."""
    with Database(folder / DATABASE).transaction() as connection:
        origins, contents = imports.known_inputs(connection)
    return originals.origin in origins, originals.content in contents


def _former_names(folder: Path) -> dict[str, str]:
    database = Database(folder / DATABASE)
    with database.transaction() as connection, database.reading_rows():
        return dict(json.loads(remembered(connection, _FORMER_NAMES) or "{}"))


def _listing(folder: Path) -> Listing:
    query = """SELECT counts, max(time, coalesce(
            (SELECT time FROM entries WHERE topic != 'memory' ORDER BY id DESC LIMIT 1), ''))
        FROM imports ORDER BY id DESC LIMIT 1"""
    try:
        check_name(folder.name)
        database = Database(folder / DATABASE)
        with database.transaction() as connection, database.reading_rows():
            counts, changed = connection.execute(query).fetchone()
            sizes = [json.loads(counts)[name] for name in ("markables", "annotators", "judgments")]
            if database.version_in(connection) < VERSION:
                verdicts = count_verdicts(connection)
            else:
                verdicts = len(connection.execute(IN_FORCE, {"topic": "verdict"}).fetchall())
        return Listing(folder.name, changed, sizes[0], sizes[1], sizes[2], verdicts)
    except InputError as error:
        return Listing(folder.name, problem=str(error))
