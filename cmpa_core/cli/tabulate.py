"""Small tables on standard output."""

import io
import sys
from collections.abc import Mapping

import pandas as pd
from rich.console import Console
from rich.table import Table

from cmpa_core.cli import terminal

MOST_ROWS = 60


def report_table(table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> None:
    """Print the first rows: text to the left, numbers to the right, and fractions as per cent."""
    grid = Table(box=None, padding=(0, 0, 0, 2))
    columns = []
    for name, values in table.head(MOST_ROWS).items():
        numeric = pd.api.types.is_numeric_dtype(values)
        usual = "{:.1%}" if pd.api.types.is_float_dtype(values) else "{:,}" if numeric else "{}"
        shape = (formats or {}).get(str(name), usual)
        grid.add_column(terminal.printable(str(name)), justify="right" if numeric else "left")
        columns.append(["-" if pd.isna(each) else shape.format(each) for each in values])
    for row in zip(*columns, strict=True):
        grid.add_row(*map(terminal.printable, row))
    drawn = io.StringIO()
    Console(file=drawn, width=sys.maxsize, color_system=None, markup=False, emoji=False).print(grid)
    for line in drawn.getvalue().splitlines():
        terminal.report(line.rstrip())
    if len(table) > MOST_ROWS:
        terminal.report(f"  and {len(table) - MOST_ROWS:,} more rows")
