"""How a pair is written: its item's id names both things, as in `Alpaca vs Vicuna`.

The names stand in alphabetical order, so a pair has one id whichever was shown on the left. A mark
such as ` #2` may follow. A name that could be misread stands in double quotes, as in JSON.
"""

import json
import re
from collections.abc import Iterable

import pandas as pd

from cmpa_core.corpus import Corpus

VERDICTS = ("first", "tie", "second")
SWAPPED = "swapped"
"""A judgment's `argument` if the first thing was shown on the right."""
AS_SWAPPED = f", {SWAPPED}"
"""After a label as it is read, for the same."""

_THING = r'("(?:[^"\\]|\\["\\])+"|.+?)'
_PAIR = re.compile(rf"{_THING} vs {_THING}(?: #.*)?")
_UNCLEAR = re.compile(r'^"|(^| )(vs( |$)|#)')


def written(name: str) -> str:
    """A thing's name as an id has it."""
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"' if _UNCLEAR.search(name) else name


def things_of(markable: str) -> tuple[str, str]:
    """The two names in an id; both "" if it names no pair."""
    if not (found := _PAIR.fullmatch(markable)):
        return "", ""
    return _name(found[1]), _name(found[2])


def things_in(ids: Iterable[str]) -> pd.DataFrame:
    """The `first` and `second` name in each id."""
    codes, distinct = pd.factorize(pd.Series(ids, dtype="str"))
    table = pd.DataFrame([*map(things_of, distinct)], columns=["first", "second"], dtype="str")
    return table.take(codes).reset_index(drop=True)


def in_words(corpus: Corpus, item: int, label: str) -> str:
    """A verdict as the winner's name."""
    first, second = things_of(corpus.markables["markable"].iloc[item])
    return {"first": first, "second": second, "tie": "Tie"}.get(label) or label


def _name(part: str) -> str:
    is_quoted = re.fullmatch(r'"(?:[^"\\]|\\["\\])+"', part)
    return str(json.loads(part, strict=False)) if is_quoted else part
