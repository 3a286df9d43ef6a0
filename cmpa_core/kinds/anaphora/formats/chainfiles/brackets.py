"""Mentions as brackets around tokens: the part that the three CoNLL formats share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Document, Mention, Span

_NEW_DOCUMENT = re.compile(r"# *newdoc\b(?: +id *=)? *(.*)")
_SHOWN = 60


class Brackets(NamedTuple):
    """The mentions at one token: those it opens (outermost first), is alone in, and closes."""

    opening: list[Mention]
    single: list[Mention]
    closing: list[Mention]


def brackets_of(document: Document) -> dict[int, Brackets]:
    """The brackets of each token that has any."""
    found: dict[int, Brackets] = {}
    for mention in document.mentions:
        for position in mention.span:
            if position not in found:
                found[position] = Brackets([], [], [])
        if mention.start == mention.end:
            found[mention.start].single.append(mention)
        else:
            found[mention.start].opening.append(mention)
            found[mention.end].closing.insert(0, mention)
    return found


def columns_of(line: str) -> list[str]:
    """The cells between tabs and spaces. Other white space, such as U+00A0, is part of a word."""
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def new_document(line: str) -> str | None:
    """The id in a `# newdoc` comment, which may be empty; None for any other line."""
    found = _NEW_DOCUMENT.fullmatch(line)
    return found[1] if found else None


@dataclass
class OpenDocument:
    """A document that is being read. `line` is the current line number, for error messages."""

    name: str
    source: str | None
    line: int
    part: int = 0
    position: int = -1
    sentences: list[list[str]] = field(default_factory=lambda: [[]])
    mentions: list[Mention] = field(default_factory=list)
    sets: dict[str, dict[str, None]] = field(default_factory=dict)
    _lines: list[int] = field(default_factory=list)
    _open: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    _pieces: dict[str, list[int]] = field(default_factory=dict)
    _set_lines: dict[str, int] = field(default_factory=dict)

    def add_token(self, token: str, line: int) -> None:
        self.sentences[-1].append(token)
        self._lines.append(line)
        self.position += 1
        self.line = line

    def end_sentence(self) -> None:
        if self.sentences[-1]:
            self.sentences.append([])

    def pieces(self, cell: str, pattern: re.Pattern[str], example: str) -> Iterator[re.Match[str]]:
        """The matches of `pattern`, which must make up the whole cell."""
        at = 0
        while at < len(cell):
            found = pattern.match(cell, at)
            if not found:
                cause = f"{cell[:_SHOWN]!r} is not a mark of mentions."
                raise self.error(cause, f"Marks look like {example}.")
            yield found
            at = found.end()

    def open(self, key: str, mention: Mention, whole: str | None = None) -> None:
        """Start a mention that a bracket of this `key` will close.

        Mentions that name the same `whole` are the pieces of one discontinuous mention.
        """
        if whole is not None:
            self._pieces.setdefault(whole, []).append(len(self.mentions))
        self._open.setdefault(key, []).append((len(self.mentions), self.line))
        self.mentions.append(mention)

    def close(self, key: str) -> None:
        if not self._open.get(key):
            cause = f"The bracket {key[:_SHOWN] + ')'!r} closes no mention."
            raise self.error(cause, "Remove it, or add the bracket that opens the mention.")
        index, _ = self._open[key].pop()
        self.mentions[index] = self.mentions[index]._replace(end=self.position)

    def add_member(self, plural: str, member: str) -> None:
        self.sets.setdefault(plural, {})[member] = None
        for entity in (plural, member):
            self._set_lines.setdefault(entity, self.line)

    def error(self, cause: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(cause, remedy, self.source, line or self.line)

    def finish(self) -> Document:
        if unclosed := [line for stack in self._open.values() for _, line in stack]:
            cause = "A mention opens here and never closes."
            raise self.error(cause, "Add its closing bracket.", min(unclosed))
        entities = {mention.entity for mention in self.mentions}
        for entity, line in self._set_lines.items():
            if entity not in entities:
                cause = f"A split antecedent names {entity[:_SHOWN]!r}, which has no mention."
                raise self.error(cause, "Correct the entity's id.", line)
        mentions = dict(enumerate(self.mentions))
        for first, *others in self._pieces.values():
            if others:
                spans = [mentions[first].span, *(mentions.pop(other).span for other in others)]
                end = max(end for _, end in spans)
                mentions[first] = mentions[first]._replace(end=end, gaps=_between(spans))
        sentences = [sentence for sentence in self.sentences if sentence]
        sets = {plural: list(members) for plural, members in self.sets.items()}
        return Document(self.name, sentences, list(mentions.values()), sets, self.part, self._lines)


def _between(spans: list[Span]) -> tuple[Span, ...]:
    return tuple(
        (end + 1, start - 1) for (_, end), (start, _) in pairwise(spans) if start > end + 1
    )
