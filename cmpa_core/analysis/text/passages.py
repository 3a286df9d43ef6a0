"""A markable in its sentence, with the sentences of its possible antecedents."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import count, groupby, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis.text.layout import gaps_before
from cmpa_core.analysis.wording import join_tokens
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.model.arrays import Flags, Ints

PLAIN, FOCUS = -1, 0
_REACH = 60  # tokens on either side of a span, however long its sentence


class Stretch(NamedTuple):
    """A piece of text with its role: `PLAIN`, `FOCUS`, or the number of the reading that links to
    it. A `tag` stands after the focus, in small letters."""

    text: str
    role: int
    tag: str = ""


@once
def _document_rows(corpus: Corpus) -> dict[str, int]:
    return {name: row for row, name in enumerate(corpus.documents["document"])}


def passage(corpus: Corpus, item: int, antecedents: Mapping[int, int]) -> list[Stretch]:
    """The text around an item and around `antecedents`, which maps items to reading numbers.

    An item that lies in no document gives its own text, or nothing.
    """
    markable = corpus.markables.iloc[item]
    if markable["start"] < 0:
        return [Stretch(markable["text"], PLAIN)] if markable["text"] else []
    document = corpus.documents.iloc[_document_rows(corpus)[markable["document"]]]
    tokens, starts = document["tokens"], [0, *document["sentences"], len(document["tokens"])]
    marked = {**antecedents, item: FOCUS}
    spans = corpus.markables[["start", "end"]].take(list(marked)).to_numpy().tolist()
    roles: dict[int, int] = {}
    for start, end in spans:
        if start >= 0:
            first = max(starts[bisect_right(starts, start) - 1], start - _REACH)
            last = min(starts[bisect_right(starts, end)], end + _REACH)
            roles |= dict.fromkeys(range(first, last), PLAIN)
    longest_first = sorted(
        zip(spans, marked.values(), strict=True), key=lambda s: s[0][0] - s[0][1]
    )
    for (start, end), role in longest_first:
        roles |= dict.fromkeys(range(max(start, 0), end + 1), role)
    return _stretches(tokens, roles)


def items_mentioning(corpus: Corpus, sought: str) -> Flags:
    """For each item, whether its id, its words or its sentence holds this text, in any case."""
    sought = " ".join(sought.split())
    sentences, home = _sentences(corpus)

    def holds(texts: "pd.Series[str]") -> Flags:
        return texts.str.contains(sought, case=False, regex=False).to_numpy(bool)

    markables = corpus.markables
    return holds(markables["markable"]) | holds(markables["text"]) | holds(sentences)[home]


@once
def _sentences(corpus: Corpus) -> tuple["pd.Series[str]", Ints]:
    """Every sentence as printed, after an empty one, and each item's place among them."""
    texts, home = [""], np.zeros(len(corpus.markables), np.int64)
    starts, items = (
        corpus.markables["start"].to_numpy(),
        corpus.markables.groupby("document").indices,
    )
    for document, tokens, bounds in corpus.documents[
        ["document", "tokens", "sentences"]
    ].to_numpy():
        bounds = sorted({0, *bounds})
        own = np.asarray(items.get(document, ()), np.int64)
        own = own[starts[own] >= 0]
        home[own] = len(texts) + np.searchsorted(bounds, starts[own], "right") - 1
        texts += [join_tokens(" ".join(tokens[a:b])) for a, b in pairwise([*bounds, len(tokens)])]
    return pd.Series(texts, dtype="str"), home


def _stretches(tokens: list[str], roles: dict[int, int]) -> list[Stretch]:
    pieces: list[Stretch] = []
    for first in sorted(position for position in roles if position - 1 not in roles):
        stop = next(position for position in count(first) if position not in roles)
        if pieces:
            pieces.append(Stretch(" […] ", PLAIN))
        for position, gap in enumerate(gaps_before(tokens[first:stop]), first):
            if gap:
                inside = roles[position - 1] == roles[position]
                pieces.append(Stretch(gap, roles[position] if inside else PLAIN))
            pieces.append(Stretch(tokens[position], roles[position]))
    runs = groupby(pieces, key=lambda piece: piece.role)
    return [Stretch("".join(piece.text for piece in run), role) for role, run in runs]
