"""The ways in which a cell holds several options. A corpus spells each as a sorted JSON list."""

import ast
import json
import re
import shlex
import warnings
from collections.abc import Iterable
from itertools import islice

import pandas as pd

from cmpa_core.corpus.columns import as_numbers
from cmpa_core.corpus.label_choice import MOST_LOOKED_AT

NOTHING = "[]"

_BRACKETED = re.compile(r"\[[^\[\]]*\](?:[\s,;]*\[[^\[\]]*\])*")
_LONGEST_LITERAL = 10_000
_SEPARATORS = ("|", ";", ",")


def write_ticks(options: Iterable[str]) -> str:
    """Spell a set of ticks.

    Args:
        options: The options that were ticked, in any order and perhaps repeated.

    Returns:
        A sorted JSON list.

    Examples:
        >>> from cmpa_core.corpus.lists import write_ticks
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
    values = literal(cell)
    if isinstance(values, list | set | tuple):
        return [_option(value) for value in values]
    if not _BRACKETED.fullmatch(cell):
        return None
    inside: list[str] = re.findall(r"\[([^\[\]]*)\]", cell)
    return inside[0].split(separator) if separator and len(inside) == 1 else inside


def signs_of_lists(labels: list[str]) -> tuple[str, str] | None:
    """Notice lists in a known notation, or labels that are other labels joined by a separator.

    Args:
        labels: Each distinct one.

    Returns:
        The evidence as a sentence, and the separator, which is "" for a known notation.
    """
    found = [(label, "") for label in labels if len(listed_ticks(label) or ()) > 1]
    for separator in _SEPARATORS if as_numbers(pd.Index(labels)) is None else ():
        parts = {label: [part.strip() for part in label.split(separator)] for label in labels}
        uses = pd.Series([part for each in parts.values() for part in {*each}]).value_counts()
        joined = [label for label, each in parts.items() if len(each) > 1]
        # "Paris, France" is one class, but its parts do not both turn up in other labels.
        shared = [label for label in joined if uses[parts[label]].min() > 1]
        alone = any(len(each) == 1 and uses[each[0]] > 1 for each in parts.values())
        if (alone and 2 * len(shared) >= len(joined)) or any(" | " in label for label in joined):
            found += [(label, separator) for label in shared or joined]
    if not found:
        return None
    label, separator = found[0]
    return f"Labels such as {label[:60]!r} look like lists.", separator


def separator_advice(labels: Iterable[str]) -> str:
    """Notice labels or options that are several options joined by a separator.

    Args:
        labels: Each distinct one.

    Returns:
        The evidence and the flag to use, or "" if they do not look joined.
    """
    looked_at = [label for label in islice(labels, MOST_LOOKED_AT) if label]
    evidence, separator = signs_of_lists(looked_at) or ("", "")
    if not separator:
        return ""
    flag = shlex.join(["--separator", separator])
    return (
        f"{evidence} To read their parts as ticks, give {flag}, or set the separator on the "
        "Data page."
    )


def literal(cell: str) -> object:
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
