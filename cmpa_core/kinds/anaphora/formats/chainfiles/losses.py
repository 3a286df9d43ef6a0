"""What a format could not hold, counted and put into words."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


class Loss(NamedTuple):
    """Something that a format cannot hold: its singular and plural name, and what was done with
    it."""

    one: str
    several: str
    fate: str


class Written(NamedTuple):
    """A file's text, and a sentence for each kind of thing that it could not hold."""

    text: str
    losses: list[str]


Losses = Counter[Loss]


def in_words(losses: Mapping[Loss, int]) -> list[str]:
    """A sentence for each loss that occurred, the commonest first."""
    return [
        f"{count:,} {loss.one if count == 1 else loss.several}: {loss.fate}."
        for loss, count in sorted(losses.items(), key=lambda pair: -pair[1])
        if count
    ]
