"""What a guess comes to: a recipe, or a choice that only the user can make."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.readers.recipe import Content, Recipe

Findings = Mapping[Content, Sequence[Finding]]
"""Remarks, by the keyword of `load` under which the files that they are about were given."""


class Guessed(NamedTuple):
    """A whole recipe, what to say of it, and what the user could say to get the next best ones."""

    recipe: Recipe
    findings: Findings
    rivals: Sequence[Recipe] = ()


class Unsure(InputError):
    """No reading clearly wins. Each of the `choices`, all untried, gives one; the best first."""

    def __init__(self, cause: str, choices: Sequence[Recipe], source: str | None) -> None:
        super().__init__(
            cause, "Say which column is the item, the annotator and the label.", source
        )
        self.choices = choices
