"""The projects that a server has open, and their fits, which are made in the background."""

import gc
import logging
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.errors import InputError
from cmpa_core.core.settings import Settings
from cmpa_core.project import Project, Workspace
from cmpa_core.project.database import Role
from cmpa_core.project.switches import lessons_of, ruled_settings

MOST_OPEN = 8


class Latest(NamedTuple):
    """The last fit with the usual settings, if any; whether it is up to date; or why not."""

    analysis: Analysis | None
    current: bool
    error: InputError | None = None


@dataclass(eq=False)
class _Open:
    project: Project
    scope: str
    state: object = None  # of the project, when the last fit began
    analysis: Analysis | None = None
    error: InputError | None = None
    running: Future[None] | None = None
    asked_meanwhile: bool = False
    lock: Lock = field(default_factory=Lock)


class Refits:
    """Everyone shares one corpus and one fit of each project. One thread makes all the fits."""

    def __init__(self) -> None:
        self._open: OrderedDict[Path, _Open] = OrderedDict()
        self._lock = Lock()
        self._worker = ThreadPoolExecutor(1, "refit")

    def open(self, workspace: Workspace, name: str, role: Role = "curator") -> Project:
        """A project for the workspace's person, who must have at least this role in it now."""
        folder = workspace.folder_of(name, role)
        return self._entry(folder).project.acting_as(workspace.person)

    def latest(self, project: Project, patience: float | None = 0) -> Latest:
        """The last fit, at once or within `patience` seconds. If it is old, another is begun."""
        entry, state = self._entry(project.folder), _state(project)
        with entry.lock:
            if entry.state != state and entry.running:
                entry.asked_meanwhile = True
            elif entry.state != state:
                entry.running = self._worker.submit(self._fit, entry)
            running = entry.running
        if running and entry.state != state:
            wait([running], patience)
        return Latest(entry.analysis, entry.state == state and not entry.error, entry.error)

    def _entry(self, folder: Path) -> _Open:
        with self._lock:
            entry = self._open.pop(folder, None)
            if entry is None or entry.project.journal.scope != entry.scope:  # or a namesake's
                project = Project(folder)
                entry = _Open(project, project.journal.scope)
            self._open[folder] = entry
            if len(self._open) > MOST_OPEN:
                self._open.popitem(last=False)
        return entry

    def _fit(self, entry: _Open) -> None:
        state = None
        try:
            state = _state(entry.project)
            entry.analysis, entry.error = entry.project.fit(), None
        except InputError as error:
            entry.error = error
        except Exception:
            logging.getLogger(__name__).exception("A refit failed")
            entry.error = InputError("The fit failed.", "The server's log says why.")
        with entry.lock:
            entry.state, entry.running = state, None
            asked, entry.asked_meanwhile = entry.asked_meanwhile, False
        if asked:  # perhaps for judgments that came after this fit began
            with suppress(InputError, RuntimeError):  # the project has gone, or the server stops
                self.latest(entry.project)
        gc.collect()  # earlier fits


@cache
def refits() -> Refits:
    """Those of this process, which the dashboard and the API share."""
    return Refits()


def _state(project: Project) -> object:
    journal = project.journal
    return project.stamp, ruled_settings(Settings(), journal), lessons_of(journal)
