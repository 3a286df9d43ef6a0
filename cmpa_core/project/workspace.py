"""A folder of projects, and finding the project that some input files belong to."""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import platformdirs

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import Corpus
from cmpa_core.project.journal import Journal
from cmpa_core.project.project import Project
from cmpa_core.project.project_names import check_name, default_names
from cmpa_core.project.sources.copies import read_corpus
from cmpa_core.project.sources.imports import last_change, lineage
from cmpa_core.project.sources.locking import locked
from cmpa_core.project.sources.originals import Given, Originals, chosen_in, describe
from cmpa_core.project.sources.reopening import ConfirmReplacement, claim, reopen
from cmpa_core.project.sources.store import Confirm, SourceStore
from cmpa_core.project.storage.atomic import explaining, settle, sweep, unfinished_in
from cmpa_core.project.storage.database import DATABASE, Database, now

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

    def __init__(self, folder: str | Path | None = None) -> None:
        if folder is None:
            folder = platformdirs.user_data_path("community-mpa", appauthor=False) / "projects"
        self.folder = Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111 (raises on ~name)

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
        return Project(self._folder_of(name))

    def create(
        self, name: str, *inputs: Given, progress: Progress = silent, **reading: Any
    ) -> Project:
        """Start a new project, which keeps its own copy of the inputs.

        Args:
            name: A name that no project in the workspace has.
            *inputs: Files, folders or zips of judgments.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            **reading: Any keyword of `load`.

        Returns:
            The new project.

        Raises:
            InputError: If the name is taken or not allowed, or the inputs cannot be used.
        """
        self._check_free(name)
        originals = describe(inputs, reading, self.folder)
        corpus = read_corpus(originals.manifest, originals.open, progress)
        if not self._start(name, originals, corpus):
            raise _taken(name)
        return self.open(name)

    def adopt(
        self,
        *inputs: Given,
        name: str | None = None,
        keep: bool = True,
        confirm: ConfirmReplacement | None = None,
        confirm_adding: Confirm | None = None,
        progress: Progress = silent,
        **reading: Any,
    ) -> Project:
        """Open the project for these inputs, starting it or bringing it up to date if need be.

        Verdicts are always kept. So are exports that were added with `Project.update`, if the
        project knows these inputs by their content or their paths. Otherwise files that differ
        replace its corpus, which `Project.undo_import` takes back.

        Args:
            *inputs: Files, folders or zips of judgments.
            name: The project to use or start. By default, the one that `find` gives, or else a new
                one named after the first input.
            keep: Use the project's options and attached files where `reading` has none.
            confirm: Called with a `Replacement` before other files replace a corpus; it returns
                True to go on.
            confirm_adding: Called like the `confirm` of `Project.update`, before files that may
                belong to another task are added to the corpus.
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
        originals = describe(inputs, reading, self.folder)
        corpus = None
        while True:  # again only if another process took the name in the meantime
            if project := self._owner(originals, name):
                source_store, chosen = SourceStore(project.folder), chosen_in(reading)
                reopen(
                    source_store,
                    originals,
                    chosen,
                    keep=keep,
                    confirm=confirm,
                    confirm_adding=confirm_adding,
                    progress=progress,
                )
                return project
            corpus = corpus or read_corpus(originals.manifest, originals.open, progress)
            if self._owner(originals, name) is None:
                new = name or next(self._free_names(originals))
                if (namesake := self._namesake(new)) and namesake != new:
                    raise _taken(namesake)
                if self._start(new, originals, corpus):
                    return self.open(new)
                if name and not self._has(name):
                    cause = f"The workspace holds a {name!r} that is not a project."
                    raise InputError(cause, "Choose another name.")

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
        return self._owner(describe(inputs, reading, self.folder), None)

    def rename(self, name: str, new_name: str) -> None:
        """Give a project another name. The paths that it was read from still lead to it.

        Args:
            name: Its present name.
            new_name: A name that no other project has.

        Raises:
            InputError: If there is no such project, or the new name is taken or not allowed.
        """
        folder = self._folder_of(name)
        if new_name != name:
            self._check_free(new_name, unless=folder)
            with suppress(InputError):  # a damaged project can be renamed too
                journal = Journal(folder / DATABASE)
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
                if time := Journal(folder / DATABASE).recall(_FORMER_NAMES, {}).get(name):
                    holders.append((time, folder.name))
        return max(holders, default=("", name))[1]

    def delete(self, name: str) -> None:
        """Move a project, whole, to the workspace's `.deleted`, from which `restore` takes it.

        Args:
            name: The project's name.

        Raises:
            InputError: If there is no such project.
        """
        folder = self._folder_of(name)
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

    def _deleted(self) -> list[tuple[str, Path]]:
        found = []
        for database in self.folder.glob(f"{_DELETED}/*/*/{DATABASE}"):
            with suppress(ValueError):  # a folder that someone else put there
                time = datetime.strptime(database.parents[1].name, _DELETED_AT)
                found.append((time.isoformat(timespec="microseconds"), database.parent))
        return sorted(found, reverse=True)

    def _move(self, folder: Path, target: Path) -> None:
        with locked(folder):  # only to wait for an update: Windows moves no folder with open files
            pass
        with self._writing():
            target.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(target)
        settle(self.folder)

    def _folder_of(self, name: str) -> Path:
        if not self._has(name):
            if self._has(later := self.now_called(name)):
                raise InputError(f"The project {name!r} is called {later!r} now.", "Use that name.")
            if any(folder.name == later for _, folder in self._deleted()):
                restore = ["cmpa", "projects", "restore", later, "--workspace", str(self.folder)]
                remedy = f"Restore it on the Data page, or run: {shlex.join(restore)}"
                raise InputError(f"The project {name!r} was deleted.", remedy)
            names = [folder.name for folder in self._folders()]
            some = ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")
            remedy = f"It has: {some}." if names else "It has no projects yet."
            raise InputError(f"The workspace has no project named {name!r}.", remedy)
        return self.folder / name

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

    def _owner(self, originals: Originals, name: str | None) -> Project | None:
        if name is not None:
            return self.open(name) if self._has(name) else None
        claims = []
        for folder in self._folders():
            with suppress(InputError):
                database = Database(folder / DATABASE)
                if any(found := claim(database, originals)):
                    claims.append((found, last_change(database), folder))
        if claims:
            return Project(max(claims)[2])
        # An unreadable project may be the one for these inputs, and starting a new one would hide
        # its verdicts.
        for likely in default_names(originals.manifest.inputs[0]):
            if not self._has(likely):
                break
            if problem := _listing(self.folder / likely).problem:
                raise InputError(problem, "To start afresh, give the project another name.")
        return None

    def _start(self, name: str, originals: Originals, corpus: Corpus) -> bool:
        """Build a project in a hidden folder and move it into place.

        Returns False if the name is taken.
        """
        draft = unfinished_in(self.folder)
        with self._writing():
            try:
                draft.mkdir(parents=True)
                SourceStore(draft, create=True).take_in("replace", originals, corpus)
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

    def _has(self, name: str) -> bool:
        check_name(name)
        return _is_project(self.folder / name)

    def _folders(self) -> list[Path]:
        with explaining("The workspace cannot be read", str(self.folder)):
            found = sorted(self.folder.iterdir()) if self.folder.exists() else []
        return [each for each in found if not each.name.startswith(".") and _is_project(each)]

    def _free_names(self, originals: Originals) -> Iterator[str]:
        names = default_names(originals.manifest.inputs[0])
        return (name for name in names if not self._namesake(name))

    def _writing(self) -> AbstractContextManager[None]:
        return explaining("The workspace cannot be written", str(self.folder))


def _taken(name: str) -> InputError:
    return InputError(f"The name {name!r} is taken in the workspace.", "Choose another name.")


def _is_project(folder: Path) -> bool:
    return os.path.isfile(folder / DATABASE)  # noqa: PTH113 (pathlib's raises if access is denied)


def _listing(folder: Path) -> Listing:
    try:
        check_name(folder.name)
        database = Database(folder / DATABASE)
        counts = lineage(database)[-1].counts
        verdicts = Journal(folder / DATABASE).count()
        return Listing(folder.name, last_change(database), **counts, verdicts=verdicts, problem="")
    except InputError as error:
        return Listing(folder.name, problem=str(error))
