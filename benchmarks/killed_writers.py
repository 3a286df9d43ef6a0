"""Our two all-or-nothing writers beside the standard library's calls, killed as they write.

Run `python -m benchmarks.killed_writers`. It needs a system that can fork.
"""

import multiprocessing
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from cmpa_core.exports.folder import INCOMPLETE, all_or_nothing
from cmpa_core.project.atomic import writing

_KILLS = 50
_VERSIONS = (b"a" * 200_000, b"b" * 200_000)
_NAMES = [f"{number}.csv" for number in range(5)]

Writer = Callable[[Path, bytes], object]


def _one_file(folder: Path, content: bytes) -> None:
    with writing(folder / _NAMES[0], durable=False) as file:
        file.write(content)


def _write_bytes(folder: Path, content: bytes) -> None:
    (folder / _NAMES[0]).write_bytes(content)


def _fill(folder: Path, content: bytes) -> None:
    for name in _NAMES:
        (folder / name).write_bytes(content)


def _five_files(folder: Path, content: bytes) -> None:
    with all_or_nothing(folder) as draft:
        _fill(draft, content)


def _copytree(folder: Path, content: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        _fill(Path(draft), content)
        shutil.copytree(draft, folder, dirs_exist_ok=True)


def _keep_writing(write: Writer, folder: Path) -> None:
    for content in cycle(_VERSIONS):
        write(folder, content)


def _is_harmed_by_a_kill(write: Writer, delay: float) -> bool:
    """Whether a file is left cut, old files beside new ones, or some missing with no notice."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, _VERSIONS[1])
        expected = len(list(folder.glob("*.csv")))
        child = multiprocessing.get_context("fork").Process(
            target=_keep_writing, args=(write, folder)
        )
        child.start()
        time.sleep(delay)
        child.kill()
        child.join()
        left = [path.read_bytes() for path in folder.glob("*.csv")]
        missing = len(left) < expected and not (folder / INCOMPLETE).exists()
        return missing or not any(set(left) <= {version} for version in _VERSIONS)


if __name__ == "__main__":
    rng = random.Random(0)
    for what, writer in {
        "atomic.writing": _one_file,
        "Path.write_bytes": _write_bytes,
        "folder.all_or_nothing": _five_files,
        "shutil.copytree from a temporary folder": _copytree,
    }.items():
        harmed = sum(_is_harmed_by_a_kill(writer, rng.uniform(0.05, 0.1)) for _ in range(_KILLS))
        print(f"{what}: harmed by {harmed} of {_KILLS} kills")
