"""The user's own files, described before a project takes copies of them."""

import hashlib
import inspect
import io
import json
import os
from collections.abc import Container, Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from pathlib import Path, PureWindowsPath
from typing import IO, Any, Self

from cmpa_core.api.loading import load
from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.project.sources.manifest import MARKED, Manifest, Stored, digest_of
from cmpa_core.project.storage.atomic import explaining
from cmpa_core.readers import Upload
from cmpa_core.readers.sources import list_sources

Given = str | Path | Upload

COMPANIONS = ("gold", "controls", "texts", "annotators", "machines")
_FOLDERS_ABOVE = 3
_CLUTTER = (".", "~$")


class Originals:
    """The arguments of `load`, hashed but not parsed."""

    def __init__(
        self, inputs: Sequence[Given], reading: Mapping[str, Any], workspace: Path
    ) -> None:
        self._workspace = workspace.resolve()
        self._places: dict[str, Path | bytes] = {}
        chosen = _not_default(reading)
        marked = chosen.pop(MARKED, ())
        named = [k for k, v in chosen.items() if k in COMPANIONS or isinstance(v, Path | Upload)]
        self.manifest = Manifest(
            [self._describe(each) for each in inputs],
            {key: self._describe_all(key, chosen.pop(key)) for key in named},
            json.loads(json.dumps(chosen, default=dict)),
        ).marking(map(str, [marked] if isinstance(marked, str | int) else marked))
        paths = sorted(str(_path(each)) for each in inputs if not isinstance(each, Upload))
        self._paths = paths if len(paths) == len(inputs) else []

    @property
    def origin(self) -> str | None:
        """A digest of the inputs' paths, or None if any is an upload.

        Only the digest is stored, so a shared project does not reveal paths on this machine.
        """
        return digest_of([self._paths, self.manifest.question]) if self._paths else None

    def forget_paths(self) -> None:
        """Do not record where the inputs are, because they are in a temporary folder."""
        self._paths = []

    def within(self, manifest: Manifest, copies: Path) -> Self:
        """`manifest`, whose files are these originals or else in a project's folder of copies."""
        whole = copy(self)
        whole.manifest = manifest
        whole._places = {each: copies / each for each in manifest.digests} | self._places
        if manifest.inputs != self.manifest.inputs:
            whole.forget_paths()
        return whole

    def without(self, keys: Container[str]) -> Self:
        """A copy without these companions (gold, texts or controls)."""
        fewer = copy(self)
        fewer.manifest = self.manifest.without(keys)
        return fewer

    def open(self, digest: str) -> IO[bytes]:
        """The file that had this digest."""
        place = self._places[digest]
        return io.BytesIO(place) if isinstance(place, bytes) else place.open("rb")

    def _describe_all(self, key: str, given: Any) -> Stored:
        is_several = key == "machines" and isinstance(given, list | tuple)
        return Stored.of(map(self._describe, given if is_several else [given]))

    def _describe(self, given: Given) -> Stored:
        if isinstance(given, Upload):
            digest = hashlib.sha256(given.content).hexdigest()
            self._places[digest] = given.content
            return Stored("upload", PureWindowsPath(given.name).name, [], {"": digest})
        if not isinstance(given, str | Path):
            cause = f"A project cannot keep a {type(given).__name__}."
            raise InputError(cause, "Save it as a file, and give each path as an argument.")
        with ExitStack() as stack:
            list_sources(given, stack)  # refuses what is missing, empty or past a limit
        path = _path(given)
        with explaining("It cannot be opened", path.name):
            files = self._files_in(path) if path.is_dir() else {"": path}
            size = sum(file.stat().st_size for file in files.values())
            limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes", path.name)
        return Stored(
            "file" if "" in files else "folder",
            path.name or "root",
            list(path.parts[1:-1][-_FOLDERS_ABOVE:]),
            {name: self._hash(file) for name, file in files.items()},
        )

    def _files_in(self, folder: Path) -> dict[str, Path]:
        """The files in a folder, except hidden ones and those of a workspace inside it."""
        real, files = folder.resolve(), {}
        projects = [each.parent for each in self._workspace.glob("*/project.sqlite")]
        inner = [each.relative_to(real) for each in projects if real in each.parents]
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            hidden = any(part.startswith(_CLUTTER) for part in name.parts)
            if not hidden and not any(map(name.is_relative_to, inner)) and path.is_file():
                files[name.as_posix()] = path
        return files

    def _hash(self, path: Path) -> str:
        with explaining("It cannot be opened", path.name), path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        self._places[digest] = path
        return digest


def describe(inputs: Sequence[Given], reading: Mapping[str, Any], workspace: Path) -> Originals:
    """The originals of an export, which must have at least one input."""
    if not inputs:
        raise InputError("There is nothing to load.", "Name a file, a folder or a zip.")
    return Originals(inputs, reading, workspace)


def chosen_in(reading: Mapping[str, Any]) -> set[str]:
    """The keywords that were given. None counts as leaving one out."""
    return {key for key, value in reading.items() if value is not None}


def _path(given: str | Path) -> Path:
    path = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 (pathlib's raises on ~name)
    return path.resolve() if ".." in path.parts else path


def _not_default(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The options that differ from their defaults, so that omitting one and giving its default mean
    the same import."""
    signature = inspect.signature(load)
    signature.bind(**reading)
    defaults = {name: each.default for name, each in signature.parameters.items()}
    given = {key: value for key, value in reading.items() if value is not None}
    return {
        key: value
        for key, value in given.items()
        if (key in COMPANIONS and not isinstance(value, list | tuple))
        or value not in (defaults.get(key), {}, [], ())
    }
