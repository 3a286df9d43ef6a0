"""Asking players which of two things is better."""

import zlib
from collections.abc import Sequence
from typing import Any

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.preferences.pairs import AS_SWAPPED, VERDICTS, things_of
from cmpa_core.review.play import Data, Play

_TITLES = {"left": "A", "right": "B"}


class PreferencePlay(Play):
    """Two panels, A and B. Where a thing has a text, players do not see its name."""

    validates = False
    prompt = "Which is better?"

    def __init__(self, corpus: Corpus, options: Sequence[str] = ()) -> None:
        super().__init__(corpus, VERDICTS)

    def check(self) -> None:
        if not all(things_of(each)[0] for each in self.corpus.markables["markable"]):
            raise InputError(
                "Players need pairs.", "Name each item's things in the columns left and right."
            )

    def shown(self, item: int) -> Data:
        row, inputs = self.corpus.markables.iloc[item], self.corpus.inputs
        own = inputs.loc[item].to_dict() if item in inputs.index else {}
        names = dict(zip(("first", "second"), things_of(row["markable"]), strict=True))
        panels = [
            {"title": _TITLES[side], "text": own.get(f"{it}_text") or own.get(it) or names[it]}
            for side, it in self._sides(item).items()
        ]
        return {"text": own.get("prompt") or row["document"], "panels": panels}

    def control(self, item: int) -> Data:
        left, right = self._sides(item).values()
        options = [{"label": it, "text": self.describe(item, it)} for it in (left, "tie", right)]
        return {"type": "choice", "options": options}

    def parse(self, item: int, answer: Any) -> str:
        return self.option(answer) + AS_SWAPPED * (self._sides(item)["left"] == "second")

    def reading(self, label: str) -> str:
        return label.removesuffix(AS_SWAPPED)

    def describe(self, item: int, label: str) -> str:
        titles = {it: f"{_TITLES[side]} is better" for side, it in self._sides(item).items()}
        return titles.get(self.reading(label), "Tie")

    def _sides(self, item: int) -> dict[str, str]:
        """Which thing is on which side. A hash decides, so that no name is always on the left."""
        row = self.corpus.markables.iloc[item]
        swapped = zlib.crc32(f"{row['document']} {row['markable']}".encode()) % 2
        return dict(
            zip(_TITLES, ("second", "first") if swapped else ("first", "second"), strict=True)
        )


PLAY = PreferencePlay
