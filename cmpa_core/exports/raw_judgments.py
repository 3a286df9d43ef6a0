"""Telling a user's judgments from earlier results, where both have the name of a result."""

import json
from pathlib import Path

from cmpa_core.core.errors import InputError
from cmpa_core.readers.containers.delimited import as_utf8, find_header
from cmpa_core.readers.headers import role_of

_START_BYTES = 65_536
_IN_OUR_LABELS = {"markable", "label", "confidence"}  # in every release's file of labels


def holds_judgments(file: Path) -> bool:
    """Whether a file's header is one of judgments, which no result has.

    `labels` is a common name for judgments in any layout, so under that name every table counts
    that is wide enough for them and is not ours.
    """
    names = _column_names(file)
    if {"annotator", "label"} <= set(map(role_of, names)):
        return True
    return file.stem == "labels" and len(names) > 2 and not set(names) >= _IN_OUR_LABELS


def _column_names(file: Path) -> list[str]:
    if file.suffix not in (".csv", ".jsonl") or not file.is_file():
        return []
    try:
        with file.open("rb") as content:
            text, _ = as_utf8(content.read(_START_BYTES))
        if file.suffix == ".csv":
            return list(find_header(text, file.name, {}).names)
        record = json.loads(text.lstrip().partition(b"\n")[0])
    except (InputError, ValueError, RecursionError):  # it is not a table
        return []
    return list(record) if isinstance(record, dict) else []
