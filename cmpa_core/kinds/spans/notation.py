"""A span, how a set of them is written as one label, and the words of a text."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

NOTHING = "[]"
"""The label of a text that was read, and in which nothing was marked."""
UNTYPED = "span"
"""The type of a span that was given none."""
LONGEST_OFFSET = 10**8
"""No text is this long, whereas a Unix time is larger."""

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_ACCENTS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\ufe0f"
_LETTER = rf"(?![{_UNSPACED}])[\w{_ACCENTS}]"
_TOKEN = re.compile(rf"(?:{_LETTER})+|\S[{_ACCENTS}]*")
_JOINED = re.compile(rf"(?:{_LETTER}){{2}}|\S[{_ACCENTS}]")


class Span(NamedTuple):
    """Characters are Unicode code points, counted from 0. The `end` is outside the span."""

    start: int
    end: int
    type: str


def write_spans(spans: Iterable[Span]) -> str:
    """One label, such as `[[0, 5, "PER"], [9, 14, "LOC"]]`."""
    return json.dumps(sorted(set(spans)), ensure_ascii=False)


def read_spans(label: str) -> list[Span]:
    """The spans of a label that `write_spans` wrote."""
    return [Span(*each) for each in json.loads(label)]


def typed_spans(label: str) -> list[Span] | None:
    """The spans of a label from anywhere; None if it is no list of spans."""
    try:
        listed = json.loads(label)
        spans = [Span(*each) for each in listed]
    except (ValueError, TypeError, RecursionError):
        return None
    is_sound = isinstance(listed, list) and all(
        type(start) is type(end) is int
        and 0 <= start < end <= LONGEST_OFFSET
        and isinstance(name, str)
        for start, end, name in spans
    )
    return (
        [each._replace(type=each.type.strip() or UNTYPED) for each in spans] if is_sound else None
    )


def tokens_of(text: str) -> list[tuple[int, int]]:
    """Where each word and each sign starts and ends. In a script without spaces, each letter."""
    return [found.span() for found in _TOKEN.finditer(text)]


def splits_word(text: str, offset: int) -> bool:
    """Whether an offset lies inside a token."""
    return offset > 0 and bool(_JOINED.match(text, offset - 1))


def trimmed(span: Span, text: str) -> Span:
    """Without the spaces that a mouse picked up at either end."""
    words = text[span.start : span.end]
    if not words.strip():
        return span
    start = span.end - len(words.lstrip())
    return Span(start, start + len(words.strip()), span.type)


def widened(span: Span, text: str) -> Span:
    """With the whole of its first and last word."""
    start, end, name = span
    while splits_word(text, start):
        start -= 1
    while splits_word(text, end):
        end += 1
    return Span(start, end, name)


def quoted(span: Span, text: str, letters: int = 60) -> str:
    """Such as `“New York” LOC`; without a text, `4–12 LOC`."""
    words = " ".join(text[span.start : span.end].split())
    if len(words) > letters:
        words = f"{words[: letters // 2]}…{words[-letters // 2 :]}"
    return f"“{words}” {span.type}" if words else f"{span.start}–{span.end} {span.type}"
