"""Characters that XML cannot hold, such as most control characters, written as `_x001B_`.

Office Open XML has the same convention. A file that uses it says so in its root's `escaped`.
"""

import re
from dataclasses import replace
from typing import Any

from cmpa_core.corpus import RawCorpus

ESCAPED = "escaped"
FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TO_ESCAPE = re.compile(rf"{FORBIDDEN.pattern}|_(?=x[0-9A-F]{{4}})")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def escaped(text: str) -> str:
    """The text with those characters escaped, and with anything that could pass for an escape."""
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescaped(raw: RawCorpus) -> RawCorpus:
    """The tables of an escaped file, with their characters back."""
    names = ("documents", "markables", "judgments", "gold", "comments")
    return replace(raw, **{name: getattr(raw, name).map(_restored) for name in names})


def _restored(cell: Any) -> Any:
    if isinstance(cell, list):
        return [_restored(each) for each in cell]
    if isinstance(cell, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell)
    return cell
