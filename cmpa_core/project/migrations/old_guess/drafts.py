"""What the guessers pass between them, on the way from an open table to its recipe."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, SourceRead
from cmpa_core.corpus.row_numbers import TEXT_IDS
from cmpa_core.readers.containers.grids import with_header_as_row
from cmpa_core.readers.containers.opening import Table
from cmpa_core.readers.formats.long import LongTable
from cmpa_core.readers.guessing.totals import total_lines
from cmpa_core.readers.recipe import Content, Recipe, SourceRecipe
from cmpa_core.readers.unfolding import text_ids, without_totals

Found = Mapping[str, list[str]]
"""The headers that could play each role."""


@dataclass(frozen=True)
class Clues(Recipe):
    """What the user said, and what else bears on one file.

    Attributes:
        loose: Whether loose names, and Zooniverse's format, may be tried.
        is_label: In a file of machines, whether people could have given a lower-case label.
    """

    loose: bool = True
    is_label: Callable[[str], bool] | None = None


class Opened(NamedTuple):
    """A table, and so much of its recipe as it took to open it."""

    table: Table
    step: SourceRecipe


@dataclass(frozen=True, eq=False, kw_only=True)
class Draft(LongTable):
    """A table's answers as they would be read, while a role may still have several columns or none.

    Attributes:
        step: Its recipe so far.
        holds: What its rows are. Those of an export are judgments, whatever it was given as.
        fixed: Roles that the format fills itself, and the user cannot.
        findings: What was guessed, where the user should know.
    """

    step: SourceRecipe
    holds: Content = "judgments"
    fixed: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, table: LongTable, step: SourceRecipe, *findings: Finding) -> Self:
        """The draft of a table that a format has unfolded."""
        fixed = ("label", "question") if table.exported else ()
        return cls(**vars(table), step=step, fixed=fixed, findings=findings)

    def revised(self, **changes: Any) -> Self:
        """With these changes to its recipe."""
        return replace(self, step=replace(self.step, **changes))

    def noting(self, *findings: Finding) -> Self:
        """With these findings too."""
        return replace(self, findings=(*self.findings, *findings))

    def by_text(self, headers: Sequence[str]) -> Self:
        """With ids that are made of the text in these columns."""
        cells = self.cells.adding({TEXT_IDS: text_ids(self.cells, headers)})
        found = {**self.found, "markable": [TEXT_IDS]}
        return replace(self, cells=cells, found=found).revised(id_columns=tuple(headers))

    def without_totals(
        self, names: Sequence[str], labels: Sequence[str], annotator: str | None = None
    ) -> Self:
        """Without the rows that `total_lines` finds."""
        lines = total_lines(self.cells, names, labels, annotator, in_sentences=True)
        cells = without_totals(self.cells, lines)
        return replace(self, cells=cells).revised(totals=(*self.step.totals, *lines))

    def without_header(self) -> Self:
        """With its header as a row, if it is one: a label in it recurs in its column."""
        cells = self.cells
        if cells.untyped and any(name in cells.text(name).categories for name in cells.columns):
            return replace(self, cells=with_header_as_row(cells)).revised(header_is_row=True)
        return self


@dataclass(frozen=True, eq=False)
class Tried:
    """The recipes of a file, or of files that are read together, with what they gave."""

    steps: tuple[SourceRecipe, ...] = ()
    parts: tuple[RawCorpus, ...] = ()
    findings: tuple[Finding, ...] = ()

    def __add__(self, other: "Tried") -> "Tried":
        return Tried(
            self.steps + other.steps, self.parts + other.parts, self.findings + other.findings
        )

    @property
    def judgments(self) -> int:
        """How many rows of judgments they gave."""
        return sum(len(part.judgments) for part in self.parts)

    @property
    def read(self) -> list[SourceRead]:
        """The files and sheets, as the receipt has them."""
        return [each for part in self.parts for each in part.receipt.sources]
