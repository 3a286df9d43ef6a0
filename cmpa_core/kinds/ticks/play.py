"""Asking players for ticks."""

from typing import Any

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.lists import read_ticks, write_ticks
from cmpa_core.review.play import Data, Play


class TickPlay(Play):
    """A box for each option. No fit can use agreement with a whole set, so none is asked for."""

    validates = False
    prompt = "Tick all that apply."

    def control(self, item: int) -> Data:
        return super().control(item) | {"type": "ticks"}

    def parse(self, item: int, answer: Any) -> str:
        if not isinstance(answer, list | str) or answer == "":
            raise InputError("The answer is no list of options.", "Nothing ticked is [].")
        ticks = answer if isinstance(answer, list) else read_ticks(answer)
        return write_ticks({self.option(each) for each in ticks})

    def match(self, item: int, label: str, other: str) -> float:
        one, two = {*read_ticks(label)}, {*read_ticks(other)}
        return len(one & two) / len(one | two) if one | two else 1


PLAY = TickPlay
