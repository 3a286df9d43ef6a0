"""Finding a named file in the media folder, and never outside it."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from time import monotonic
from unicodedata import normalize

from cmpa_core.core.errors import InputError
from cmpa_core.media.names import PICTURES, SOUNDS

FOLDER_KEY, WEB_KEY = "media_folder", "media_from_web"  # in a journal
MOST_LISTED = 200_000
_LISTING_SECONDS = 300  # then new files in subfolders are noticed
_DEEPEST = 12


class NotShown(Exception):
    """Why a file cannot be shown, as a sentence that names no path of this machine."""


def media_folder(given: str | os.PathLike[str]) -> Path:
    """The folder as an absolute path without links. InputError if there is none."""
    with suppress(OSError, ValueError, RuntimeError):
        if (folder := Path(given).expanduser().resolve()).is_dir():
            return folder
    remedy = "Give the folder that holds the pictures or sounds."
    raise InputError("There is no such folder.", remedy, str(given)[:200])


def find_file(folder: Path, path: str) -> Path:
    """The file for a path or address, which may come from another machine.

    The longest ending of the path that the folder has is taken. Only a bare name is also looked for
    in subfolders and in another case, since `cats/1.jpg` must not show `dogs/1.jpg`.

    Raises:
        NotShown: If there is no such file, or there are several.
    """
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    if ".." in parts:
        raise NotShown("It leads out of the media folder.")
    for first in range(max(len(parts) - _DEEPEST, 0), len(parts)):
        if file := _inside(folder, "/".join(parts[first:])):
            return file
    listed = _listing(folder, monotonic() // _LISTING_SECONDS) if len(parts) == 1 else {}
    places = listed.get(_key(parts[-1]), []) if parts else []
    if len(places) > 1:
        raise NotShown(f"The media folder has {len(places):,} files of this name.")
    if places and (file := _inside(folder, places[0])):
        return file
    raise NotShown("It is not in the media folder.")


def file_for_id(folder: Path, markable: str) -> str | None:
    """The name of the file at the folder's top that is called like an id without a suffix."""
    if re.search(r"[/\\]", markable):
        return None
    suffixes = (spelled for each in PICTURES + SOUNDS for spelled in (each, each.upper()))
    names = (f"{markable}.{suffix}" for suffix in suffixes)
    return next((name for name in names if _inside(folder, name)), None)


def _inside(folder: Path, relative: str) -> Path | None:
    """The regular file there, unless a link leads out of the folder."""
    with suppress(OSError, ValueError, RuntimeError):
        file = (folder / relative).resolve()
        if file.is_relative_to(folder) and file.is_file():
            return file
    return None


@lru_cache(maxsize=2)
def _listing(folder: Path, period: float) -> dict[str, list[str]]:
    """The paths of the first `MOST_LISTED` files by name. Links to folders are not followed."""
    # The empty name makes a folder without files count too.
    entries = ((parent, name) for parent, _, names in os.walk(folder) for name in [*names, ""])
    places = defaultdict(list)
    for parent, name in islice(entries, MOST_LISTED):
        places[_key(name)].append(f"{parent}/{name}")
    return dict(places)


def _key(name: str) -> str:
    return normalize("NFC", name).casefold()
