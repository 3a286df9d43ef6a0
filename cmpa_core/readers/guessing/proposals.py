"""What the content of columns suggests where their names say nothing.

For judgments such a guess is unsafe, so it is only proposed, as flags that can be pasted.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pandas as pd

from cmpa_core.core.findings import Finding
from cmpa_core.corpus.row_numbers import TEXT_IDS
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.formats.long import check_column
from cmpa_core.readers.guessing.drafts import Draft, Found
from cmpa_core.readers.guessing.loose_names import ASIDE, named_like, unused
from cmpa_core.readers.headers import matching
from cmpa_core.readers.recipe import Content, Recipe

_ROWS, _COLUMNS = 50_000, 25  # enough to tell, and the search over pairs stays quick
_MOST_CLASSES = 50
_LONGEST_LABEL = 60
_MOST_REPEATS = 0.05


def holds_classes(cells: Cells, header: str) -> bool:
    """Whether a column has few and short values, as labels are."""
    values = cells.text(header).categories.drop("", errors="ignore")
    few = len(values) <= max(3, min(0.6 * len(cells.lines), 10 * _MOST_CLASSES))
    if not len(values) or not few:
        return False
    sentences = np.median(values.str.count(" ")) >= 2 and 3 * len(values) > len(cells.lines)
    return bool(not sentences and np.median(values.str.len()) <= _LONGEST_LABEL)


def proposal(cells: Cells, found: Found, kind: Content) -> str:
    """A sentence with the flags that would read this table, after a space; or nothing."""
    if not len(cells.lines) or kind == "texts":
        return ""
    cells = cells.take(np.arange(min(len(cells.lines), _ROWS)))
    known = {role: headers[0] for role, headers in found.items()}
    free = _without_asides(unused(cells, found))[:_COLUMNS]
    if kind == "gold":
        item = known.get("markable") or max(free, key=lambda h: len(cells.values(h)), default="")
        label = min((h for h in free if h != item), key=lambda h: len(cells.values(h)), default="")
        guess = {"markable": item, "label": known.get("label", label)}
        if len({*guess.values()} - {""}) < len(guess):
            return ""
        return f" For example, add: {Recipe(gold_columns=guess).as_flags()}"
    numbered = len(named_like(free, "numbered person")) > 1
    if "annotator" not in known and (
        numbered or ("label" not in known and _looks_wide(cells, free))
    ):
        return " This table looks wide. If it is, add: --layout wide"
    if "annotator" not in known and (lists := [h for h in free if _lists_answers(cells, h)]):
        return (
            f" {lists[0]!r} seems to list several answers, without who gave each. If so, add a "
            "list named annotators, in the same order."
        )
    if roles := _long_roles(cells, known, free):
        roles |= {role: headers[0] for role, headers in found.items() if len(headers) > 1}
        if "time" in known and "seconds" not in known and cells.holds_durations(known["time"]):
            roles["seconds"] = known["time"]
        said = ", ".join(f"{header!r} the {role}" for role, header in roles.items())
        said = said.replace(" the ", " is the ", 1).replace("the markable", "the item")
        return f" If {said}, add: {Recipe(columns=roles).as_flags()}"
    if "annotator" in known:
        return ""
    return " If the file holds one annotator's answers, add: --annotator-from-file"


def _lists_answers(cells: Cells, header: str) -> bool:
    """Whether a column of labels holds lists that repeat a label, which ticks never do."""
    values = cells.text(header).categories
    lists = (cell[1:-1].replace(" ", "").split(",") for cell in values if cell.startswith("["))
    return bool(named_like([header], "label")) and any(len({*each}) < len(each) for each in lists)


def _without_asides(headers: list[str]) -> list[str]:
    return [header for header in headers if not ASIDE.search(header)]


def _looks_wide(cells: Cells, free: list[str]) -> bool:
    """Whether two neighbouring columns use the same few labels, and no column repeats items."""
    used = [{*cells.text(h).categories} - {""} if holds_classes(cells, h) else set() for h in free]
    alike = [2 * len(one & other) >= len(one | other) > 0 for one, other in pairwise(used)]
    first = next(iter(cells.columns))
    return any(alike) and (all(alike) or len(cells.values(first)) == len(cells.lines))


def _long_roles(cells: Cells, known: Mapping[str, str], free: list[str]) -> dict[str, str]:
    """The missing roles. Items and annotators both recur, but hardly ever as a pair."""
    codes = {
        header: cells.text(header).codes.astype(np.int64) for header in (*free, *known.values())
    }
    sizes = {header: int(each.max()) + 1 for header, each in codes.items()}
    recurring = [header for header in free if 1 < sizes[header] < len(cells.lines)]
    pairs = [
        (item, who)
        for item, who in permutations([*recurring, *known.values()], 2)
        if (item == known["markable"] if "markable" in known else item in recurring)
        and (who == known["annotator"] if "annotator" in known else who in recurring)
        and sizes[item] < len(cells.lines)
        and pd.Series(codes[item] * sizes[who] + codes[who]).duplicated().mean() <= _MOST_REPEATS
    ]
    if "markable" in known and "annotator" in known:
        pairs = [(known["markable"], known["annotator"])]
    # The pair that leaves the fewest gaps; of its two columns, the items are usually the more.
    pairs.sort(key=lambda pair: (sizes[pair[0]] * sizes[pair[1]], -sizes[pair[0]]))
    for item, who in pairs:
        rest = [header for header in free if header not in (item, who)]
        named = named_like(rest, "label")
        rest.sort(key=lambda h: (not cells.varies(h, within=[item]), h not in named, sizes[h]))
        if label := known.get("label") or next(iter(rest), None):
            roles = {"markable": item, "annotator": who, "label": label}
            return {role: header for role, header in roles.items() if role not in known}
    return {}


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
