"""A project's copies of its sources, each named by its SHA-256, and reading a corpus from them."""

import hashlib
import inspect
import io
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, Any

from cmpa_core.api.loading import load
from cmpa_core.api.questions import corpus_of
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.corpus.receipt import Receipt
from cmpa_core.project.project_names import default_names
from cmpa_core.project.sources.manifest import Manifest, Stored
from cmpa_core.project.storage.atomic import explaining, settle, sweep, writing
from cmpa_core.readers import Upload

Opener = Callable[[str], IO[bytes]]
"""Opens the file that has a digest."""

_CHUNK_BYTES = 2**20


def keep_copies(manifest: Manifest, opener: Opener, folder: Path) -> None:
    """Copy each file into `folder`, unless an intact copy is there already."""
    for stored in manifest.everything():
        for name, digest in stored.files.items():
            if not _is_sound(folder / digest):
                with writing(folder / digest, durable=True) as copy:
                    _copy(opener, digest, copy, name or stored.name)
    sweep(folder)
    settle(folder)  # flush to disk before the database refers to them


def set_aside(files: Sequence[Stored], opener: Opener, folder: Path) -> None:
    """Copy these files out under their original names, each in a numbered subfolder, where a person
    can find them."""
    for number, stored in enumerate(files, 1):
        root = folder / str(number)
        shutil.rmtree(root, ignore_errors=True)  # left over from an attempt that was killed
        if stored.kind == "upload":  # its name has not been checked
            name = next(default_names(stored)) + "".join(PurePath(stored.name).suffixes[-1:])
            stored = replace(stored, kind="file", name=name)
        with suppress(InputError):  # a damaged copy is of no use to anyone
            _lay_out(replace(stored, above=[]), opener, root)


def read_corpus(
    manifest: Manifest,
    opener: Opener,
    progress: Progress,
    build: Callable[[RawCorpus], Corpus] = corpus_of,
    earlier: Receipt | None = None,
    *,
    stored: bool = False,
) -> Corpus:
    """What `load` gives for the files and options of a manifest.

    Files that are `stored` were accepted once, so checks that would only refuse them are skipped.
    """
    with laid_out(manifest, opener) as (inputs, reading):
        return load(
            *inputs,
            **reading,
            progress=progress,
            _build=build,
            _earlier=earlier,
            _stored=stored,
        )


@contextmanager
def laid_out(
    manifest: Manifest, opener: Opener
) -> Iterator[tuple[list[Path | Upload], dict[str, Any]]]:
    """The arguments of `load`, with the stored copies restored to their original names and
    folders."""
    if unknown := {*manifest.options, *manifest.companions} - {*inspect.signature(load).parameters}:
        cause = f"The project is read with options unknown here: {', '.join(sorted(unknown))}."
        raise InputError(cause, "Upgrade CommunityMPA to open it.")
    with (
        explaining("The sources cannot be laid out", "temporary folder"),
        TemporaryDirectory(prefix="cmpa-") as scratch,
    ):
        laid = (
            _lay_out(stored, opener, Path(scratch, str(number)))
            for number, stored in enumerate(manifest.everything())
        )
        inputs = [next(laid) for _ in manifest.inputs]
        companions: dict[str, Any] = {
            key: [next(laid) for _ in stored.parts] if stored.parts else next(laid)
            for key, stored in manifest.companions.items()
        }
        yield inputs, companions | manifest.options


def _lay_out(stored: Stored, opener: Opener, root: Path) -> Path | Upload:
    if stored.kind == "upload":
        content = io.BytesIO()
        _copy(opener, stored.files[""], content, stored.name)
        return Upload(stored.name, content.getvalue())
    top = root.joinpath(*stored.above, stored.name)
    (top if stored.kind == "folder" else top.parent).mkdir(parents=True)
    for name, digest in stored.files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        with (top / name).open("wb") as file:
            _copy(opener, digest, file, name or stored.name)
    return top


def _copy(opener: Opener, digest: str, target: IO[bytes], name: str) -> None:
    remedy = "Open the original again, once nothing is writing to it."
    try:
        source = opener(digest)
    except OSError as error:
        cause = f"The file or the project's copy of it cannot be opened ({error.strerror})."
        raise InputError(cause, remedy, name) from error
    seen = hashlib.sha256()
    with source:
        while chunk := source.read(_CHUNK_BYTES):
            seen.update(chunk)
            target.write(chunk)
    if seen.hexdigest() != digest:
        raise InputError("The file or the project's copy of it has been changed.", remedy, name)


def _is_sound(copy: Path) -> bool:
    if not copy.is_file():
        return False
    with copy.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == copy.name
