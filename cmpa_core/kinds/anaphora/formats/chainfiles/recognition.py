"""Telling the chain formats apart by their content."""

import re
from collections.abc import Iterator

from cmpa_core.core.errors import InputError

CONLL_2012, CONLL_UA, COREFUD = "CoNLL-2012", "CoNLL-UA", "CorefUD"
JSON_LINES = "resolver JSON lines"
_COMMENT = re.compile(r"^#.*", re.MULTILINE)
_SIGNS = {
    CONLL_2012: re.compile(r"^# ?begin document", re.MULTILINE),
    CONLL_UA: re.compile(r"^# *global\.columns *=[^\n]{0,500}\bIDENTITY\b", re.MULTILINE),
    COREFUD: re.compile(r"^# *global\.Entity *=", re.MULTILINE),
    JSON_LINES: re.compile(r'\A\s*\{[^\n]*"(sentences|clusters)" *:'),
}


def recognise(text: str) -> str | None:
    """The name of the chain format that `text`, or its beginning, is in."""
    text = _tidied(text)
    return next((name for name, sign in _SIGNS.items() if sign.search(text)), None)


def lines_of(text: str, expected: str, source: str | None) -> Iterator[tuple[int, str]]:
    """Each line with its number and no space around it, unless the file is in another format."""
    found = recognise(text)
    if found not in (None, expected):
        raise InputError(f"It is {found}, not {expected}.", f"Read it as {found}.", source)
    if not text.strip("\ufeff \t\r\n"):
        raise InputError("It is empty.", f"Give a file in {expected}.", source)
    lines = _tidied(text).split("\n")
    return enumerate((line.strip(" \t") for line in lines), start=1)


def _tidied(text: str) -> str:
    """With one kind of line end, and plain spaces in comments.

    Files joined end to end keep a byte-order mark each.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    text = text.removeprefix("\ufeff")
    if "\xa0" in text:
        return _COMMENT.sub(lambda comment: comment[0].replace("\xa0", " "), text)
    return text
