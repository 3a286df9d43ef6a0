"""The words of a MAS-XML document, and where its markables stand among them."""

from dataclasses import dataclass
from typing import cast
from unicodedata import normalize

import pandas as pd
from lxml.etree import _Element

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.span_texts import span_texts

Span = tuple[int, int]
_NOWHERE = (-1, -1)


@dataclass(frozen=True)
class Text:
    """Tokens, the positions at which sentences and paragraphs start, and each span and head."""

    tokens: list[str]
    sentences: list[int]
    paragraphs: list[int]
    places: dict[str, tuple[Span, Span]]

    def markables(self, entries: list[_Element], document: str) -> pd.DataFrame:
        """Every markable of the text, and any that only a `PDante` among `entries` names."""
        ids = [entry.get("id", "") for entry in entries]
        hidden = {entry.get("id") for entry in entries if entry.get("visibility") == "hidden"}
        places = dict.fromkeys(ids, (_NOWHERE, _NOWHERE)) | self.places
        texts = span_texts(self.tokens, (span for span, _ in places.values()))
        rows = [
            (document, name, *span, *head, text, name in hidden)
            for (name, (span, head)), text in zip(places.items(), texts, strict=True)
        ]
        positions = ["start", "end", "head_start", "head_end"]
        return pd.DataFrame(rows, columns=["document", "markable", *positions, "text", "hidden"])


def read_text(root: _Element, source: str) -> Text:
    """The text of a document in either dialect."""
    words = list(root.iter("W"))
    positions = {word: position for position, word in enumerate(words)}
    if root.tag == "dalidoc":
        places = _standoff_places(root, words, source)
    else:
        places = {
            phrase.get("id", ""): (_extent(phrase, positions), _head(phrase, positions))
            for phrase in root.iter("ne")
        }
    return Text(
        tokens=[normalize("NFC", word.text or "").strip() for word in words],
        sentences=_starts(root, "s", positions),
        paragraphs=_starts(root, "p", positions),
        places=places,
    )


def _starts(root: _Element, tag: str, positions: dict[_Element, int]) -> list[int]:
    firsts = (next(part.iter("W"), None) for part in root.iter(tag))
    starts = {positions[word] for word in firsts if word is not None}
    return sorted(starts | {0}) if positions else []


def _extent(element: _Element, positions: dict[_Element, int]) -> Span:
    words = list(element.iter("W"))
    return (positions[words[0]], positions[words[-1]]) if words else _NOWHERE


def _head(phrase: _Element, positions: dict[_Element, int]) -> Span:
    """The phrase's own head, not that of a phrase inside it."""
    for head in phrase.iter("nphead"):
        if next(head.iterancestors("ne")) is phrase:
            return _extent(head, positions)
    return _NOWHERE


def _standoff_places(
    root: _Element, words: list[_Element], source: str
) -> dict[str, tuple[Span, Span]]:
    positions = {word.get("id"): position for position, word in enumerate(words)}

    def span(element: _Element | None, attribute: str) -> Span:
        if element is None or not (written := element.get(attribute)):
            return _NOWHERE
        ends = written.split("..")
        first, last = positions.get(ends[0], -1), positions.get(ends[-1], -1)
        if not 0 <= first <= last:
            cause = f"The {attribute} {written!r} is not a run of this document's words."
            remedy = "Write the ids of its first and last W, as in w3..w9."
            raise InputError(cause, remedy, source, cast(int, element.sourceline))
        return first, last

    return {
        markable.get("id", ""): (span(markable, "span"), span(markable.getparent(), "head"))
        for markable in root.iter("am")
    }
