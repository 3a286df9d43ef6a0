"""Texts whose markables and reference readings are written in brackets: `[her|odile]`.

data/README.md describes the format.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus
from cmpa_core.kinds.anaphora.labels import link_label

_PIECE = re.compile(r"(?P<close>(?:\|[^\[\]]*)?\])|'s\b|\w+(?:(?:-|'(?!s\b))\w+)*|\S")
_MARKS = re.compile(r"\|[^\[\]]*\]|[\[\]*]")
_HEADER = re.compile(r"(title|genre): (.+)")
_BALANCE = "Close every [ with a ] on the same line."


@dataclass
class _Mention:
    markable: str
    line: int
    column: int
    start: int
    end: int = -1
    head: int | None = None
    text: str = ""
    tag: str = ""


@dataclass
class _BracketedText:
    source: str
    header: dict[str, str] = field(default_factory=dict)
    tokens: list[str] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)
    paragraphs: list[int] = field(default_factory=list)
    mentions: list[_Mention] = field(default_factory=list)

    def head_of(self, mention: _Mention) -> int:
        last_word = mention.end - (self.tokens[mention.end] == "'s")
        return last_word if mention.head is None else mention.head

    def add_sentence(self, sentence: str, line: int) -> None:
        self.sentences.append(len(self.tokens))
        unclosed: list[_Mention] = []
        for piece in _PIECE.finditer(sentence):
            here = len(self.tokens)
            if piece[0] == "[":
                unclosed.append(_Mention(f"m{len(self.mentions) + 1}", line, piece.start(), here))
                self.mentions.append(unclosed[-1])
            elif not piece["close"] and piece[0] != "*":
                self.tokens.append(piece[0])
            elif not unclosed:
                cause = f"{piece[0]!r} stands outside any markable."
                raise InputError(cause, "Open the markable with [.", self.source, line)
            elif piece[0] == "*":
                unclosed[-1].head = here
            else:
                mention = unclosed.pop()
                mention.end, mention.tag = here - 1, piece[0][1:-1]
                mention.text = _MARKS.sub("", sentence[mention.column : piece.start()])
        if unclosed:
            raise InputError("A markable is not closed.", _BALANCE, self.source, line)


def read_brackets(path: Path) -> RawCorpus:
    """The document, its markables and their gold, row for row; no judgments."""
    text = _parse(path)
    layout = {"tokens": text.tokens, "sentences": text.sentences, "paragraphs": text.paragraphs}
    markables = pd.DataFrame(map(vars, text.mentions)).assign(document=path.stem)
    heads = [text.head_of(mention) for mention in text.mentions]
    keys = markables[["document", "markable"]]
    return RawCorpus(
        documents=pd.DataFrame([{"document": path.stem} | text.header | layout]),
        markables=keys.join(markables[["start", "end", "text"]]).assign(
            head_start=heads, head_end=heads
        ),
        gold=keys.join(pd.DataFrame(_gold(text))),
    )


def _parse(path: Path) -> _BracketedText:
    text = _BracketedText(path.name)
    new_paragraph = True
    for line, content in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if header := _HEADER.fullmatch(content):
            text.header[header[1]] = header[2]
        elif not content.strip():
            new_paragraph = True
        else:
            if new_paragraph:
                text.paragraphs.append(len(text.tokens))
            new_paragraph = False
            text.add_sentence(content, line)
    return text


def _gold(text: _BracketedText) -> list[dict[str, str]]:
    """Links go to an entity's latest mention that is not itself ambiguous."""
    antecedents: dict[str, str] = {}
    rows = []
    for mention in text.mentions:
        group, _, tag = mention.tag.rpartition("=")
        readings = (tag or "DN").split("/")
        names_one = tag.isidentifier() and tag.islower()
        entity = group or (tag if names_one else "")
        if names_one and tag not in antecedents:
            readings = ["DN"]
        try:
            label, *others = [_label(reading, antecedents) for reading in readings]
        except KeyError as unknown:
            cause = f"{unknown} has not been mentioned yet."
            remedy = "Name it in an earlier markable."
            raise InputError(cause, remedy, text.source, mention.line) from None
        chain = entity or (readings[0] if readings[0] in antecedents else mention.markable)
        refers = label not in ("NR", "PR")
        rows.append({"label": label, "others": "|".join(others), "chain": chain if refers else ""})
        if entity:
            antecedents[entity] = mention.markable
            antecedents.setdefault(f"^{entity}", mention.markable)
    return rows


def _label(reading: str, antecedents: dict[str, str]) -> str:
    if reading in ("DN", "NR", "PR"):
        return reading
    return link_label([antecedents[entity] for entity in reading.split("+")])
