"""Corpora and fits on disk. Any of it may be lost, and is then computed again."""

import hashlib
import logging
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy

from cmpa_core.project.atomic import sweep, writing
from cmpa_core.project.database import digest_of
from cmpa_core.project.packing import pack, unpack
from cmpa_core.resources import PACKAGE

Kept = TypeVar("Kept")

MOST_OF_A_KIND = 4
_log = logging.getLogger(__name__)


def code_digest(package: Path) -> str:
    """A digest of the package's code and its numerical libraries' versions, which invalidates the
    cache on upgrade."""
    versions = " ".join(library.__version__ for library in (np, pd, pa, scipy))
    digest = hashlib.sha256(versions.encode())
    for path in sorted(package.rglob("[!.]*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


# At import, since an upgrade may replace the files under a running server.
CODE = code_digest(PACKAGE)


class Cache:
    """The few most recently used results of each kind, keyed by their inputs and by the version of
    the code."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, kind: type[Kept], key: Any, shared: Sequence[object] = ()) -> Kept | None:
        path = self._path(kind, key)
        try:
            with path.open("rb") as file:
                value = unpack(file, shared)
        except Exception as error:  # however the file is broken, the cure is to compute again
            _log.debug("Not read from the cache: %r", error)
            return None
        with suppress(OSError):
            path.touch()
        return value if isinstance(value, kind) else None

    def put(self, value: object, key: Any, shared: Sequence[object] = ()) -> None:
        """Store a result.

        A full or read-only disk is not an error: the result is computed again next time.
        """
        try:
            with writing(self._path(type(value), key), durable=False) as file:
                pack(value, file, shared)
            self._prune(type(value))
        except OSError as error:
            _log.info("Not cached: %r", error)
        except (TypeError, ValueError) as error:  # a fault of ours, which only costs the user time
            warnings.warn(f"A result cannot be cached: {error}", RuntimeWarning, stacklevel=1)

    def _path(self, kind: type, key: Any) -> Path:
        return self._folder / f"{kind.__name__.lower()}-{digest_of([CODE, key])[:32]}.zip"

    def _prune(self, kind: type) -> None:
        if self._folder.is_symlink():
            return
        kept = sorted(self._folder.glob(f"{kind.__name__.lower()}-*.zip"), key=_last_used)
        for path in kept[:-MOST_OF_A_KIND]:
            path.unlink(missing_ok=True)
        sweep(self._folder)


def _last_used(path: Path) -> float:
    return path.stat().st_mtime
