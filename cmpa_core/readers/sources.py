"""The one place that opens files, folders, zips and uploads. Nothing is written to disk."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NoReturn

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.inception import wanted_files

_HEAD_BYTES = 16_384
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)
# Zipfile limits the output size of these methods only.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_REMEDY = "Zip the files again, or unpack them first."
_SPREADSHEET_PARTS = {"xl/workbook.xml", "content.xml"}


@dataclass(frozen=True)
class Upload:
    """A file held in memory, such as one dropped on the dashboard."""

    name: str
    content: bytes = field(repr=False)


class NotRecognised(InputError):
    """A file that holds nothing to read: an error if it was named, a note if it was only found."""


@dataclass(frozen=True)
class Source:
    """One file, not yet read.

    Attributes:
        name: Its path within the input, with `/`; never a full path.
        folders: The names of the folders above it, outermost first.
        found: Whether it was found in a folder or zip rather than named by the user.
    """

    name: str
    size: int
    opener: Callable[[], IO[bytes]]
    folders: tuple[str, ...] = ()
    found: bool = False

    def head(self) -> bytes:
        """Enough of the start to tell the format."""
        with _explaining(self.name), self.opener() as file:
            return file.read(_HEAD_BYTES)

    def read(self) -> bytes:
        """The whole content."""
        limits.check_limit(self.size, limits.MAX_FILE_BYTES, "bytes", self.name)
        with _explaining(self.name), self.opener() as file:
            content = file.read(self.size + 1)  # asking past the end has a zip's checksum checked
        if len(content) > limits.MAX_LINES:
            lines = max((content.count(end) for end in (b"\n", b"\r") if end in content), default=0)
            limits.check_limit(lines, limits.MAX_LINES, "lines", self.name)
        return content


def list_sources(given: str | Path | Upload, stack: ExitStack) -> list[Source]:
    """The files in `given`, in order of name. Zips stay open until `stack` closes."""
    if isinstance(given, Upload):
        name = PureWindowsPath(given.name).name
        return _unpack(Source(name, len(given.content), partial(io.BytesIO, given.content)), stack)
    if not str(given).strip():
        raise InputError("The path is empty.", "Name a file, a folder or a zip.")
    try:
        path = Path(given).expanduser().absolute()
    except RuntimeError:
        path = Path(given)
    with _explaining(_printable(path.name)):
        if path.is_dir():
            return _folder(path)
        if not path.is_file():
            raise InputError("There is no such file or folder.", "Check the path.", str(given))
        return _unpack(_file(path, path.name, found=False), stack)


def _file(path: Path, name: str, *, found: bool) -> Source:
    size = path.stat().st_size if path.exists() else 0
    folders = tuple(map(_printable, path.parent.parts[1:]))
    return Source(_printable(name), size, lambda: path.open("rb"), folders, found)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _folder(folder: Path) -> list[Source]:
    """A link that leads nowhere is listed too, so that it is named when it fails to open."""

    def unlisted(error: OSError) -> NoReturn:
        with _explaining(_printable(Path(error.filename).name)):
            raise error

    sources = []
    for parent, subfolders, names in os.walk(folder, onerror=unlisted):
        subfolders[:] = [name for name in subfolders if not _is_clutter(name)]
        for path in (Path(parent, name) for name in names if not _is_clutter(name)):
            if path.is_file() or not path.exists():
                sources.append(_file(path, path.relative_to(folder).as_posix(), found=True))
                limits.check_limit(len(sources), limits.MAX_FILES, "files", folder.name)
    size = sum(source.size for source in sources)
    limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes", folder.name)
    return _chosen(sources, folder.name)


def _unpack(source: Source, stack: ExitStack) -> list[Source]:
    """The members of `source` if it is a zip of files, otherwise `source` itself."""
    if not source.head().startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return [source]
    archive = open_zip(source, stack)
    if _SPREADSHEET_PARTS.intersection(archive.namelist()):
        return [source]
    sources = []
    for member in archive.infolist():
        path = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
        if not member.filename.endswith(("/", "\\")) and not _is_clutter(str(path)):
            opener = partial(archive.open, member)
            sources.append(Source(str(path), member.file_size, opener, path.parts[:-1], True))
    return _chosen(sources, source.name)


def open_zip(source: Source, stack: ExitStack) -> zipfile.ZipFile:
    """A zip, or a workbook, that is within the limits. No member gives more than it declares."""
    with _explaining(source.name):
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.opener())))
    members = archive.infolist()
    limits.check_limit(len(members), limits.MAX_FILES, "files", source.name)
    limits.check_unpacking(source.size, sum(each.file_size for each in members), source.name)
    if any(member.compress_type not in _ZIP_METHODS for member in members):
        cause = "The zip is not compressed with Deflate, the usual method."
        raise InputError(cause, _ZIP_REMEDY, source.name)
    return archive


def _chosen(sources: list[Source], container: str) -> list[Source]:
    if not sources:
        raise InputError("It holds no files.", "Check that this is the right input.", container)
    wanted = wanted_files({source.name: source.head for source in sources}, container)
    return sorted((each for each in sources if each.name in wanted), key=lambda each: each.name)


def _is_clutter(name: str) -> bool:
    """Whether this is a file that an operating system or an editor left behind."""
    parts = [part for part in name.split("/") if part != ".."]
    return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        cause = f"It cannot be opened ({error.strerror or error})."
        raise InputError(cause, "Check the file and its permissions.", name) from error
    except _ZIP_FAULTS as error:
        cause = "The zip is damaged, incomplete or locked with a password."
        raise InputError(cause, _ZIP_REMEDY, name) from error
