"""From plain English text to sentences, tokens and markables, by a dependency parse.

A markable is a noun phrase with all its modifiers: the words that depend on a noun or a pronoun.
A coordination is one, and so is each of its parts. This module alone needs spaCy.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

MODEL = "en_core_web_sm"

_BLANK_LINE = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"""[.!?:]["'”’)]*$""")
# Web pages and word processors leave soft hyphens and the like in words, and DOS ends with Ctrl+Z.
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff\x1a"))
_NOUNS = {"NOUN", "PROPN", "PRON"}
_ARGUMENTS = {"nsubj", "nsubjpass", "dobj", "pobj", "dative", "attr"}
_MODIFIERS = {"compound", "nmod", "amod", "det", "predet", "nummod", "quantmod", "intj"}
_RELATIVES = {"WDT", "WP", "WP$"}
_CLOSERS = {")": "(", "]": "[", "”": "“", '"': '"'}


class Parsed(NamedTuple):
    """A text with its markables, and the token positions at which its paragraphs start."""

    document: Document
    paragraphs: list[int]


def parse_text(name: str, text: str) -> Parsed:
    """Split a text and propose its markables."""
    sentences: list[list[str]] = []
    mentions: list[Mention] = []
    paragraphs, offset = [], 0
    for paragraph in _parser().pipe(paragraphs_of(text), batch_size=32):
        _join_hyphenated(paragraph)
        paragraphs.append(offset)
        sentences += [[word.text for word in sentence] for sentence in paragraph.sents]
        for (start, end), head in _markables(paragraph).items():
            place = offset + head
            mentions.append(Mention(offset + start, offset + end, "", head=(place, place)))
        offset += len(paragraph)
    return Parsed(Document(name, sentences, mentions), paragraphs)


def paragraphs_of(text: str) -> list[str]:
    """A blank line ends a paragraph. In a text without one, so does a line that ends a sentence."""
    lines = normalize("NFC", text.translate(_INVISIBLE)).strip().splitlines()
    if all(map(str.strip, lines)):
        lines = [line + "\n" * bool(_SENTENCE_END.search(line.rstrip())) for line in lines]
    return [" ".join(part.split()) for part in _BLANK_LINE.split("\n".join(lines)) if part.strip()]


@cache
def _parser() -> "Language":
    if find_spec("spacy") is None:
        raise InputError(
            "Plain texts need the extra community-mpa[texts]: spaCy is not installed.",
            "In a clone of the repository, run: pip install '.[texts]', and then: "
            f"python -m spacy download {MODEL}",
        )
    if find_spec(MODEL) is None:
        raise InputError(
            f"Plain texts need spaCy's English model, {MODEL}, which is not installed.",
            f"Run: python -m spacy download {MODEL}",
        )
    import spacy

    return spacy.load(MODEL, exclude=["ner", "lemmatizer"])


def _join_hyphenated(paragraph: "Doc") -> None:
    """Make one token of "well-known", which the parser takes as three."""
    with paragraph.retokenize() as retokenizer:
        for match in re.finditer(r"\b\w+(?:-\w+)+", paragraph.text):
            if word := paragraph.char_span(*match.span()):
                retokenizer.merge(word)


def _markables(paragraph: "Doc") -> dict[tuple[int, int], int]:
    """The head of each markable, by its first and last token."""
    found: dict[tuple[int, int], int] = {}
    for head in filter(_heads_a_phrase, paragraph):
        for start, end in _extents(head):
            found.setdefault(_trimmed(head, start, end), head.i)
    return found


def _heads_a_phrase(word: "Token") -> bool:
    if word.tag_ in _RELATIVES:  # it is inside the phrase that it would refer to
        return False
    if word.pos_ in _NOUNS:
        return word.dep_ not in _MODIFIERS
    # Another word may stand where a noun would: "two of them", "the poor".
    stands_in = word.pos_ in ("NUM", "DET") or any(each.dep_ == "det" for each in word.lefts)
    return stands_in and word.dep_ in _ARGUMENTS


def _extents(head: "Token") -> Iterator[tuple[int, int]]:
    """The whole phrase; for a coordination also its first part, which the parser makes the head."""
    start, end = head.left_edge.i, head.right_edge.i
    joined = [each for each in head.rights if each.dep_ in ("cc", "conj")]
    if not joined:
        yield start, end
        return
    yield start, joined[0].left_edge.i - 1
    is_first = head.dep_ != "conj" or not _heads_a_phrase(head.head)
    if is_first and any(each.dep_ == "conj" and _heads_a_phrase(each) for each in joined):
        yield start, end


def _trimmed(head: "Token", start: int, end: int) -> tuple[int, int]:
    """Without punctuation or a conjunction at either end, unless it closes what is open inside."""
    words = head.doc

    def loose(word: "Token") -> bool:
        return bool(word.is_punct and word.dep_ != "case") or word.dep_ in ("cc", "preconj")

    def closes(word: "Token") -> bool:
        before = [each.text for each in words[start : word.i]]
        opener = _CLOSERS.get(word.text)
        if opener == word.text:
            return before.count(word.text) % 2 == 1
        return before.count(opener or "") > before.count(word.text)

    while start < head.i and loose(words[start]):
        start += 1
    while end > head.i and loose(words[end]) and not closes(words[end]):
        end -= 1
    return start, end
