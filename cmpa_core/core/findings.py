"""A note or a warning, with a code that programs can rely on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """What one check found. The check writes its own, so that the words stand beside the rule.

    Attributes:
        code: A stable name, such as `two_camps`. Match this, since the words may change.
        text: What was found, in plain text.
        level: "warning" if the user must know it before trusting a result.
        remedy: What to try, if anything.
        question: Among the findings on several questions, the one that it is about.
    """

    code: str
    text: str
    level: Literal["note", "warning"] = "note"
    remedy: str = ""
    question: str = ""

    def __str__(self) -> str:
        about = self.question and f"Question {self.question!r}: "
        return f"{about}{self.text} {self.remedy}".rstrip()


def by_question(found: Mapping[str, Iterable[Finding]]) -> tuple[Finding, ...]:
    """The findings on several questions, each with its own. One that all have is listed once."""
    lists = {name: tuple(each) for name, each in found.items()}
    named = (
        each if all(each in other for other in lists.values()) else replace(each, question=name)
        for name, own in lists.items()
        for each in own
    )
    return tuple(dict.fromkeys(named))
