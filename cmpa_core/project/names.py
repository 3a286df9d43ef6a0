"""Project names. A name is also its folder's, so it must be a plain one on every system."""

import re
from collections.abc import Iterator
from itertools import count

from cmpa_core.core.errors import InputError

_MOST_CHARACTERS = 60  # of up to four bytes each, within the 255 of a file name
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def check_name(name: str) -> None:
    """Refuse what cannot be a project's name."""
    if not name.strip():
        raise InputError("The project's name is empty.", "Give it a name.")
    if len(name) > _MOST_CHARACTERS:
        raise InputError("The project's name is too long.", f"Use {_MOST_CHARACTERS} characters.")
    if found := _FORBIDDEN.search(name):
        cause = f"A project's name cannot hold {found[0]!r}."
        raise InputError(cause, "Give a plain name; the workspace says where projects are.")
    if name != name.strip(". "):
        cause = "A project's name cannot start or end with a dot or a space."
        raise InputError(cause, "Choose another name.")
    if _DEVICE.match(name):
        raise InputError(f"Windows reserves the name {name!r}.", "Choose another name.")


def default_names(stem: str) -> Iterator[str]:
    """`crowd`, `crowd-2`, ... for the stem of `crowd.csv`."""
    name = _FORBIDDEN.sub("-", stem)[: _MOST_CHARACTERS - 10].strip().strip(". ") or "project"
    name = f"_{name}" if _DEVICE.match(name) else name
    yield name
    yield from (f"{name}-{number}" for number in count(2))
