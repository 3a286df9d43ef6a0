"""What annotators were asked of each item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cmpa_core.corpus.kind import LabelKind
from cmpa_core.corpus.label_choice import Guess


@dataclass(frozen=True)
class Question:
    """A question, and the kind of label that answers it.

    Attributes:
        kind: The kind, with its options.
        name: As the files call it; "" if they do not.
        rivals: If nobody said the kind and the answers were taken for classes, the other kinds
            that they may be.
    """

    kind: LabelKind
    name: str = ""
    rivals: tuple[LabelKind, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The question as plain JSON, which `api.questions.question_from` reads back."""
        choice = self.kind.choice
        options = {name: getattr(choice, name) for name in self.kind.takes}
        return {
            "name": self.name,
            "kind": self.kind.name,
            "options": {k: list(v) if isinstance(v, tuple) else v for k, v in options.items()},
            "assumed": bool(self.rivals),
        }


def guess_kind(rows: pd.DataFrame, kinds: Sequence[LabelKind]) -> Guess | None:
    """The best founded of the `kinds`' guesses; see `LabelKind.recognise`."""
    guesses = filter(None, (kind.recognise(rows) for kind in kinds))
    return max(guesses, key=lambda guess: guess.basis, default=None)
