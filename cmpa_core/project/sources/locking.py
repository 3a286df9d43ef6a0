"""One writer of a project's sources at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.project.storage.atomic import explaining
from cmpa_core.project.storage.database import DATABASE, gone

_SECONDS_TO_WAIT = 1800


@contextmanager
def locked(folder: Path, progress: Progress = silent) -> Iterator[None]:
    """Hold the project's lock. The system lets go of it when its process is killed."""
    from filelock import FileLock, Timeout  # it brings in asyncio, which reading does not need

    lock = FileLock(folder / ".lock")
    with explaining("The project cannot be written", folder.name):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("Waiting for another update of this project", 0)
            try:
                lock.acquire(_SECONDS_TO_WAIT)
            except Timeout:
                cause = "Another update of the project has not finished."
                raise InputError(cause, "Try again later.", folder.name) from None
        try:
            if (folder / DATABASE).exists():
                yield
                return
        finally:
            lock.release()
    with suppress(OSError):  # taking the lock recreated the folder
        (folder / ".lock").unlink(missing_ok=True)
        folder.rmdir()
    raise gone(folder)
