"""How long a judgment took, from the times at which it started and ended."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cmpa_core.core.errors import InputError
from cmpa_core.readers.cells import Cells
from cmpa_core.readers.tables.headers import header_key

_AROUND = "(?:time|timestamp|date|datetime|at|on|utc|ts|task|annotation|work)*"
_HEADERS = {
    "start": re.compile(f"{_AROUND}(?:start|started|begin|began|accept|accepted){_AROUND}"),
    "end": re.compile(
        f"{_AROUND}(?:end|ended|stop|finish|finished|submit|submitted|completed|completion){_AROUND}"
    ),
}
_OLDEST = np.datetime64("1990-01-01")


def elapsed(cells: Cells, roles: Mapping[str, str]) -> tuple[NDArray[np.float32], list[str]] | None:
    """The seconds of each row, and the two columns that give them; None if there are none.

    Columns that were only guessed are passed over if they hold something else, such as the place
    of a span in its text or of a clip in its recording.
    """
    named = [roles.get(role) or _guess(cells, roles, role) for role in _HEADERS]
    chosen = bool(_HEADERS.keys() & roles.keys())
    start, end = named[0], named[1] or (roles.get("time") if chosen else None)
    if not start or not end:
        if chosen:
            remedy = "Name both, as in --column start=Began --column end=Ended."
            raise InputError("A duration needs a start and an end.", remedy, cells.source)
        return None
    try:
        readings = [
            [cells.times_and_order(header, order)[0] for header in (start, end)]
            for order in ("day first", "month first")
        ]
    except InputError:
        if chosen:
            raise
        return None
    dated = (readings[0][0] > _OLDEST).any()
    if not (chosen or dated or cells.varies(start, within=[roles["markable"]])):
        return None
    # Where a date can be read both ways, the right way is the one that gives the shorter time.
    one, other = ((ended - began) / np.timedelta64(1, "s") for began, ended in readings)
    seconds = one if np.nansum(abs(one)) <= np.nansum(abs(other)) else other
    return (seconds.astype(np.float32), [start, end]) if (seconds > 0).any() else None


def _guess(cells: Cells, roles: Mapping[str, str], role: str) -> str | None:
    taken = {header for each, header in roles.items() if each != "time"}
    fitting = (h for h in cells.columns if _HEADERS[role].fullmatch(header_key(h)))
    return next((header for header in fitting if header not in taken), None)
