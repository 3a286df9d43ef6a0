"""The columns of a file of gold, whatever their names."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cmpa_core.core.findings import Finding
from cmpa_core.corpus.row_numbers import TEXT_IDS
from cmpa_core.project.migrations.old_guess.drafts import Draft
from cmpa_core.project.migrations.old_guess.loose_names import ASIDE, named_like, unused
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.formats.long import check_column
from cmpa_core.readers.headers import matching

_MOST_CLASSES = 50
_LONGEST_LABEL = 60


def holds_classes(cells: Cells, header: str) -> bool:
    """Whether a column has few and short values, as labels are."""
    values = cells.text(header).categories.drop("", errors="ignore")
    few = len(values) <= max(3, min(0.6 * len(cells.lines), 10 * _MOST_CLASSES))
    if not len(values) or not few:
        return False
    sentences = np.median(values.str.count(" ")) >= 2 and 3 * len(values) > len(cells.lines)
    return bool(not sentences and np.median(values.str.len()) <= _LONGEST_LABEL)


def _without_asides(headers: list[str]) -> list[str]:
    return [header for header in headers if not ASIDE.search(header)]


def with_gold_roles(draft: Draft, chosen: Mapping[str, str]) -> Draft:
    """The item and label of a file of gold, whatever its headers, where there is no doubt."""
    cells, found = draft.cells, dict(draft.found)
    for role, header in chosen.items():
        if header and not matching(list(cells.columns), header):
            check_column(cells, header, role)
    if "label" in chosen:
        found.pop("gold", None)
    labelled = "label" in found or "gold" in found
    if ("markable" in found and labelled) or "annotator" in found or not len(cells.lines):
        return replace(draft, found=found)
    if not found and len(cells.columns) == 2:
        draft = draft.without_header()
        cells = draft.cells
    free = _without_asides(unused(cells, found))
    if "markable" not in found:
        classes = [header for header in free if not labelled and holds_classes(cells, header)]
        distinct = [header for header in free if len(cells.values(header)) == len(cells.lines)]
        texts = found.get("text") or named_like(distinct, "text")
        others = [header for header in distinct if header not in (*texts, *classes)]
        if len(free) == 2 and not texts:
            others = others or distinct
        if ids := named_like(distinct, "id")[:1] or others[: len(others) == 1 or len(free) == 2]:
            found["markable"] = ids
        elif len(texts) == 1 and not others:
            draft = draft.by_text(texts)
            found |= {"markable": [TEXT_IDS], "text": texts}
    rest = _without_asides(unused(cells, found))
    if len(rest) > 1:
        rest = [h for h in rest if holds_classes(cells, h) and not named_like([h], "text")]
    if "markable" in found and not labelled and len(rest) == 1:
        found["label"] = rest
    if "markable" in found and (label := found.get("gold") or found.get("label")):
        item = found["text" if found["markable"] == [TEXT_IDS] else "markable"][0]
        note = f"In {cells.source}, {item!r} was read as the item and {label[0]!r} as its label."
        draft = draft.noting(Finding("gold_columns", note))
    return replace(draft, found=found)
