"""The words of markables, from their document's tokens."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

_LONGEST = 2_000  # characters; without a bound, nested spans take the square of a text's size


def span_texts(tokens: Sequence[str], spans: Iterable[tuple[int, int]]) -> list[str]:
    """The text of each inclusive span; none for a span that starts at -1."""
    text = " ".join(tokens)
    letters = list(accumulate(map(len, tokens), initial=0))

    def words(first: int, last: int) -> str:
        start, end = letters[first] + first, letters[last + 1] + last
        return text[start:end] if end - start <= _LONGEST else f"{text[start : start + _LONGEST]}…"

    return [words(first, last) if first >= 0 else "" for first, last in spans]
