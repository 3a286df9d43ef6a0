"""What annotators were asked of each item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.kind import LabelKind
from cmpa_core.corpus.label_choice import Guess, LabelChoice


@dataclass(frozen=True)
class Condition:
    """When a follow-up question is asked.

    Attributes:
        question: The question that it follows.
        answers: The answers to that one which lead to it. With ticks, any one option does.
    """

    question: str
    answers: tuple[str, ...]

    def __str__(self) -> str:
        *most, last = self.answers
        return f"{self.question} is {', '.join(most)}{' or ' * bool(most)}{last}"


@dataclass(frozen=True)
class Question:
    """A question, and the kind of label that answers it.

    Attributes:
        kind: The kind, with its options.
        name: As the files call it; "" if they do not.
        rivals: If nobody said the kind and the answers were taken for classes, the other kinds
            that they may be.
        condition: For a follow-up, when it is asked.
    """

    kind: LabelKind
    name: str = ""
    rivals: tuple[LabelKind, ...] = ()
    condition: Condition | None = None

    @classmethod
    def together(cls, questions: Sequence["Question"]) -> "Question":
        """Some questions as one value, whose `parts` they are."""
        return questions[0] if len(questions) == 1 else cls(Mixed(tuple(questions)))

    @property
    def parts(self) -> tuple["Question", ...]:
        """The questions that were put `together`; usually just this one."""
        return self.kind.questions if isinstance(self.kind, Mixed) else (self,)

    def to_dict(self) -> dict[str, Any]:
        """The question as plain JSON, which `api.questions.question_from` reads back."""
        choice = self.kind.choice
        options = {name: getattr(choice, name) for name in self.kind.takes}
        condition = self.condition
        return {
            "name": self.name,
            "kind": self.kind.name,
            "options": {k: list(v) if isinstance(v, tuple) else v for k, v in options.items()},
            "assumed": bool(self.rivals),
            **({"condition": [condition.question, [*condition.answers]]} if condition else {}),
        }


@dataclass(frozen=True)
class Mixed(LabelKind):
    """What a corpus of several questions has for a kind. The registry refuses it, so that code
    for one question cannot take the answers to all for answers to one."""

    name = "mixed"

    questions: tuple[Question, ...] = ()

    @property
    def choice(self) -> LabelChoice:
        return LabelChoice()


class SeveralQuestions(InputError, AttributeError):
    """Something that each question has was asked of several at once."""


def pick_one(names: Sequence[str] = ()) -> SeveralQuestions:
    """The error that asks for one of these questions."""
    listed = f": {', '.join(names)}" if names else ""
    remedy = "Pick one with --question NAME, or in Python with only(name)."
    return SeveralQuestions(f"This goes by question, and there are several{listed}.", remedy)


def no_such_question(name: str, names: Sequence[str]) -> InputError:
    """The error for a name that is none of these."""
    remedy = f"The questions are {', '.join(names)}." if any(names) else "There is only one."
    return InputError(f"There is no question {name!r}.", remedy)


def guess_kind(rows: pd.DataFrame, kinds: Sequence[LabelKind]) -> Guess | None:
    """The best founded of the `kinds`' guesses; see `LabelKind.recognise`."""
    guesses = filter(None, (kind.recognise(rows) for kind in kinds))
    return max(guesses, key=lambda guess: guess.basis, default=None)
