"""Cells of ticks, rewritten as lists where only the reader knows how the format writes them."""

from dataclasses import replace

from cmpa_core.corpus.lists import read_ticks, write_ticks
from cmpa_core.readers.tables.answers import Answers

SEVERAL = " | "
"""What a platform's reader puts between ticks, which makes one class of them unless they are read
as ticks."""
NONE_TICKED = "(none)"


def with_lists(answers: Answers, separator: str) -> Answers:
    """The answers, with an export's ticks and those on several lines as JSON lists."""

    def listed(cell: str) -> str:
        if not answers.exported:
            return write_ticks(read_ticks(cell, separator)) if "\n" in cell.strip() else cell
        if not cell.strip():
            return ""
        ticks = [] if cell == NONE_TICKED else read_ticks(cell, separator or SEVERAL)
        return write_ticks(name for each in ticks for name in each.split(SEVERAL))

    cells = answers.cells
    headers = [header for role in ("label", "gold") for header in answers.found.get(role, ())]
    return replace(answers, cells=cells.adding({h: cells.mapped(h, listed) for h in headers}))
