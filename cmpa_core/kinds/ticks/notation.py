"""The ways in which a set of ticks is written. A corpus spells each as a sorted JSON list."""

import ast
import json
import re
import warnings
from collections.abc import Iterable

NOTHING = "[]"

_BRACKETED = re.compile(r"\[[^\[\]]*\](?:[\s,;]*\[[^\[\]]*\])*")
_LONGEST_LITERAL = 10_000


def write_ticks(options: Iterable[str]) -> str:
    """Spell a set of ticks.

    Args:
        options: The options that were ticked, in any order and perhaps repeated.

    Returns:
        A sorted JSON list.

    Examples:
        >>> from cmpa_core.kinds.ticks.notation import write_ticks
        >>> write_ticks(["dog", "cat", "dog"])
        '["cat", "dog"]'
    """
    names = {" ".join(option.split()) for option in options}
    return json.dumps(sorted(names - {""}), ensure_ascii=False)


def read_ticks(cell: str, separator: str = "") -> list[str]:
    """Find the options in a cell.

    Args:
        cell: A JSON or Python list, `[a] [b]`, `[a], [b]`, an option on each line, or one option.
        separator: What else stands between options.

    Returns:
        The options as they are written; none for an empty cell.
    """
    cell = cell.strip()
    if (listed := listed_ticks(cell, separator)) is not None:
        return listed
    lines = re.split(r"[\r\n]+", cell) if cell else []
    return [each for line in lines for each in line.split(separator)] if separator else lines


def listed_ticks(cell: str, separator: str = "") -> list[str] | None:
    """Read a cell that is written as a list.

    Args:
        cell: The text, trimmed.
        separator: What stands between options within one pair of brackets, as in `[a;b]`.

    Returns:
        Its options, or None if it is in no notation for lists.
    """
    if not cell.startswith(("[", "{'", "('")):
        return None
    values = _literal(cell)
    if isinstance(values, list | set | tuple):
        return [_option(value) for value in values]
    if not _BRACKETED.fullmatch(cell):
        return None
    inside: list[str] = re.findall(r"\[([^\[\]]*)\]", cell)
    return inside[0].split(separator) if separator and len(inside) == 1 else inside


def _literal(cell: str) -> object:
    """A JSON value, or a Python one as pandas writes it into a CSV file; otherwise None."""
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        if len(cell) > _LONGEST_LITERAL or "'" not in cell:
            return None
    if re.fullmatch(r"\['[^']*'(?:\s+'[^']*')+\]", cell):  # NumPy leaves the commas out
        return re.findall(r"'([^']*)'", cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return None if isinstance(value, tuple) and cell.startswith("[") else value  # `['a'], ['b']`


def _option(value: object) -> str:
    if isinstance(value, list):  # a path in a taxonomy
        return " > ".join(map(str, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
