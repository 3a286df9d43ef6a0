"""Which rows of several people's tables are about the same item."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.row_numbers import ROW, TEXT_IDS
from cmpa_core.project.migrations.old_guess.loose_names import named_like, unused
from cmpa_core.project.migrations.old_guess.team_members import Member
from cmpa_core.readers.containers.cells import Cells, strings
from cmpa_core.readers.headers import header_key, listed, matching
from cmpa_core.readers.recipe import Recipe
from cmpa_core.readers.unfolding import row_ids, text_ids

# A few texts recur under other ids in any collection. Sorting or renumbering moves most of them.
_FEW_MOVED = 0.1


@dataclass(frozen=True, eq=False)
class Matched:
    """The items of each table.

    Attributes:
        headers: The column of ids in each; `TEXT_IDS` or `ROW` where they were made up.
        ids: Each row's id.
        texts: The columns that hold each table's texts.
        first_line: Where they go by their lines, that of item 1.
    """

    headers: list[str]
    ids: list[pa.Array]
    texts: list[list[str]]
    finding: Finding
    first_line: int = 0


def match_items(
    members: Sequence[Member], labels: Sequence[Sequence[str]], given: Recipe
) -> Matched:
    """Match by id, unless the texts contradict the ids; else by text; else by row.

    `labels` has the columns of each table that may hold answers, and so say nothing of the item.
    """
    columns = [_id_column(each, given) for each in members]
    texts = _text_columns(members, columns, labels)
    worded = [
        text_ids(m.cells, own, count=True) for m, own in zip(members, texts, strict=True) if own
    ]
    has_texts = len(worded) == len(members)
    if not has_texts and not all(columns) and "markable" not in given.columns:
        columns = _unnamed_ids(members, labels) or columns
    chosen = bool(given.columns.get("markable"))
    earlier = given.earlier_team.get("markable")
    by_text = Finding("matched_by_text", "Items were matched by their text.")
    chose_text = chosen and all([a] == b for a, b in zip(columns, texts, strict=True))
    if all(columns) and not chose_text and not (has_texts and earlier == TEXT_IDS):
        ids = [_plain(m.cells.ids(own)) for m, own in zip(members, columns, strict=True)]
        wrong, differing = _compare(ids, worded) if has_texts else (False, 0)
        if chosen or not wrong:
            note = f"Items were matched by {columns[0]!r}."
            if differing:
                note += f" Ids whose text differs between the tables: {differing:,}."
            return Matched(columns, ids, texts, Finding("matched_by_id", note))
        if earlier:
            cause = "The tables' ids stand for different texts, and the project goes by ids."
            raise InputError(cause, "Let all the tables replace the corpus, to match them by text.")
        note = "Items were matched by their text, since the tables give them different ids."
        by_text = Finding("ids_differ", note)
    if has_texts:
        return Matched([TEXT_IDS] * len(members), worded, texts, by_text)
    note = (
        "Items were matched by their row alone, since the tables share no ids or texts. "
        "That is wrong if anyone sorted their rows."
    )
    first = _first_line([each.cells for each in members])
    ids = [row_ids(each.cells, first) for each in members]
    return Matched([ROW] * len(members), ids, texts, Finding("matched_by_row", note), first)


def _plain(column: pd.Categorical) -> pa.Array:
    return strings(list(column.categories)).take(column.codes)


def _id_column(member: Member, given: Recipe) -> str:
    cells, found = member.cells, member.draft.found
    if given.columns.get("markable") == "":
        return ""
    named = [header for header in found.get("markable", ()) if header_key(header) != "question"]
    if named or given.columns.get("markable"):
        return next(iter(found.get("markable", ())), "")
    ids = [
        each for each in named_like(unused(cells, found), "id") if _is_distinct(cells, each, 0.9)
    ]
    return next(iter(named_like(ids, "item id") or ids), "")


def _is_distinct(cells: Cells, header: str, share: float) -> bool:
    return len(cells.values(header)) > share * len(cells.lines)


def _text_columns(
    members: Sequence[Member], ids: Sequence[str], labels: Sequence[Sequence[str]]
) -> list[list[str]]:
    """A column of texts by its name; with any others whose words all the tables have alike."""
    free = [
        [h for h in _without_role(m) if h not in own and h != column]
        for m, column, own in zip(members, ids, labels, strict=True)
    ]
    named = [
        m.draft.found.get("text") or (named_like(own, "text") + named_like(own, "thing"))
        for m, own in zip(members, free, strict=True)
    ]
    named = [
        [h for h in own if 2 * m.cells.filled(h).sum() > len(m.cells.lines)][:1]
        for m, own in zip(members, named, strict=True)
    ]
    alike = _overlap([(m.cells, own[0]) for m, own in zip(members, named, strict=True) if own])
    if all(named) and (alike or "text" in members[0].draft.found):
        pairs = zip(members, named, strict=True)
        if all(_is_distinct(m.cells, own[0], 0.9) or m.draft.exported for m, own in pairs):
            return named
    else:
        named = [[] for _ in members]
    for header in free[0]:
        same = [matching(own, header)[:1] for own in free]
        if not all(same) or header in named[0] or not _holds_texts(members[0].cells, header):
            continue
        if _overlap([(m.cells, own[0]) for m, own in zip(members, same, strict=True)]):
            named = [own + more for own, more in zip(named, same, strict=True)]
    return named


def _without_role(member: Member) -> list[str]:
    """The columns that may be texts. In question answering, `question` and `answer` are."""
    found = member.draft.found
    roles = {role: own for role, own in found.items() if role not in ("label", "question")}
    if [header_key(header) for header in roles.get("markable", ())] == ["question"]:
        del roles["markable"]
    return unused(member.cells, roles)


def _unnamed_ids(members: Sequence[Member], labels: Sequence[Sequence[str]]) -> list[str]:
    """A column that all tables have with the same distinct values, unless it just counts rows."""
    for header in unused(members[0].cells, members[0].draft.found):
        same = [matching([*each.cells.columns], header)[:1] for each in members]
        if not all(same) or header in labels[0]:
            continue
        columns = [(each.cells, own[0]) for each, own in zip(members, same, strict=True)]
        if all(_is_distinct(cells, own, 0.99) for cells, own in columns) and _overlap(columns):
            counts = (
                cells.columns[own].to_pylist()
                == [*map(str, range(first, first + len(cells.lines)))]
                for cells, own in columns
                for first in (0, 1)
            )
            if sum(counts) < len(columns):
                return [own for _, own in columns]
    return []


def _holds_texts(cells: Cells, header: str) -> bool:
    lettered = pc.match_substring_regex(cells.columns[header], r"\pL")
    return 2 * int(np.asarray(lettered).sum()) > len(cells.lines) and _is_distinct(
        cells, header, 0.2
    )


def _overlap(columns: Sequence[tuple[Cells, str]]) -> bool:
    """Whether the tables have a fair part of these values in common, unlike people's remarks."""
    values = [{*cells.text(header).categories} - {""} for cells, header in columns]
    uses = Counter(value for own in values for value in own)
    shared = (5 * sum(uses[value] > 1 for value in own) > len(own) for own in values)
    return len(values) == 1 or any(shared)


def _compare(ids: Sequence[pa.Array], texts: Sequence[pa.Array]) -> tuple[bool, int]:
    """Whether the ids are each table's own, and how many stand for several texts."""
    rows = pd.concat(
        pd.DataFrame({"id": own.to_pandas(), "text": words.to_pandas()}).drop_duplicates("id")
        for own, words in zip(ids, texts, strict=True)
    )
    rows = rows[(rows["id"] != "") & (rows["text"] != "")]
    # The turn of a repeated text depends on the order of the rows.
    rows["text"] = rows["text"].str.replace(r" \(\d+\)$", "", regex=True)
    by_id = rows.groupby("id")["text"].agg(["size", "nunique"]).query("size > 1")
    by_text = rows.groupby("text")["id"].agg(["size", "nunique"]).query("size > 1")
    differing, moved = (int((each["nunique"] > 1).sum()) for each in (by_id, by_text))
    clashing = by_id.index[by_id["nunique"] > 1]
    misplaced = rows.loc[rows["id"].isin(clashing), "text"].isin(
        by_text.index[by_text["nunique"] > 1]
    )
    renumbered = moved > 0 and len(by_id) <= _FEW_MOVED * moved
    return bool(misplaced.any() or renumbered or 2 * differing > len(by_id)), differing


def _first_line(tables: Sequence[Cells]) -> int:
    """The line of item 1 in tables of one column, where no answer is an empty line; else 0."""
    if all(len(each.columns) == 1 for each in tables):
        return min(int(each.lines[0]) for each in tables)
    if len({len(each.lines) for each in tables}) > 1:
        sizes = listed([f"{each.source}: {len(each.lines):,}" for each in tables])
        cause = f"The tables share no ids or texts, and differ in their number of rows: {sizes}."
        raise InputError(cause, "Give them a column of ids, or name one with --markable-column.")
    return 0
