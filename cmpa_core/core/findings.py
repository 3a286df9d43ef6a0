"""A note or a warning, with a code that programs can rely on."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """What one check found. The check writes its own, so that the words stand beside the rule.

    Attributes:
        code: A stable name, such as `two_camps`. Match this, since the words may change.
        text: What was found, in plain text.
        level: "warning" if the user must know it before trusting a result.
        remedy: What to try, if anything.
    """

    code: str
    text: str
    level: Literal["note", "warning"] = "note"
    remedy: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.remedy}".rstrip()
