"""A whole document as paragraphs in which markables open and close, like tags."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from cmpa_core.analysis.wording import join_tokens

Piece = str | int | None
"""Some text; the number of a span that opens here; or None, which closes the innermost."""
_QUOTES = ("'", '"')


def lay_out_paragraphs(
    tokens: Sequence[str], paragraphs: Sequence[int], spans: Sequence[Sequence[int]]
) -> list[list[Piece]]:
    """The paragraphs, each properly nested. `spans` are inclusive token positions.

    A span that crosses another, or the end of a paragraph, is closed there and opened again.
    """
    opening: defaultdict[int, list[int]] = defaultdict(list)
    for number in sorted(range(len(spans)), key=lambda number: -spans[number][1]):
        opening[spans[number][0]].append(number)
    bounds = sorted({0, len(tokens), *(start for start in paragraphs if start < len(tokens))})
    waiting: list[int] = []
    result = []
    for first, stop in pairwise(bounds):
        pieces: list[Piece] = []
        stack: list[int] = []
        for position, gap in enumerate(gaps_before(tokens[first:stop]), first):
            _write(pieces, gap)
            starting = sorted(waiting + opening[position], key=lambda number: -spans[number][1])
            pieces += starting
            stack += starting
            _write(pieces, tokens[position])
            waiting = []
            while stack and (position == stop - 1 or min(spans[n][1] for n in stack) <= position):
                pieces.append(None)
                if spans[closed := stack.pop()][1] > position:
                    waiting.insert(0, closed)
        result.append(pieces)
    return result


def _write(pieces: list[Piece], text: str) -> None:
    if pieces and isinstance(pieces[-1], str):
        pieces[-1] += text
    elif text:
        pieces.append(text)


def gaps_before(tokens: Sequence[str]) -> list[str]:
    """What goes before each token of a paragraph: a space, or nothing.

    A straight quote takes no space on its inner side, so the function tracks which quotes are open.
    """
    gaps, just_opened = [], True
    quoting: set[str] = set()
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        mark = token[:1]
        tight = " " not in join_tokens(f"{previous[-1:]} {token[:4]}")
        possessive = token == "'" and previous.endswith("s") and following[:1].islower()
        is_quote = mark in _QUOTES and not tight and not possessive
        closes = is_quote and token == mark and (mark in quoting or not following)
        gaps.append("" if just_opened or tight or possessive or closes else " ")
        if closes:
            quoting.discard(mark)
        elif is_quote:
            quoting.add(mark)
        just_opened = is_quote and token == mark and not closes
    return gaps
