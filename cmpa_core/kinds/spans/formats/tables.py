"""Tables of spans: a row for each span, or a row for each answer with a list of them.

The second is what doccano writes, and Label Studio in its CSV and JSON-MIN.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.lists import literal
from cmpa_core.kinds.spans.formats.answers import (
    ENDS,
    STARTS,
    TYPES,
    Answer,
    Found,
    mark,
    marks_in,
    parts_of,
)
from cmpa_core.kinds.spans.notation import LONGEST_OFFSET, NOTHING
from cmpa_core.readers.containers.cells import Cells, spell
from cmpa_core.readers.containers.records import flatten
from cmpa_core.readers.guessing.names import LOOSE, priors
from cmpa_core.readers.headers import candidates, header_key, listed, matching

Roles = dict[str, str]

_LIST_OF_SPANS = re.compile(r"\s*\[\s*[\[({]")
_NO_OFFSET = {"", "na", "n/a", "nan", "null", "none", "-"}
_QUOTES = ("quote", "spantext", "span", "mention", "surface", "words", "phrase", "entitytext")
_TEXTS = ("text", "data", "sentence", "content", "body", "abstract", "passage", "tweet")
_IDS = ("id", "textid", "sentenceid", "sentid", "exampleid", "pmid", "file", "filename")
_GLANCE = 2000  # rows


def _named(headers: Sequence[str], keys: Sequence[str] | set[str]) -> list[str]:
    return [header for key in keys for header in headers if header_key(header) == key]


def _parsed(cell: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    return literal(cell) or cell


def _lists_spans(cells: Cells, header: str) -> bool:
    given = (cell for cell in cells.columns[header][:_GLANCE].to_pylist() if cell.strip("[] "))
    first = _parsed(cell) if _LIST_OF_SPANS.match(cell := next(given, "")) else None
    return isinstance(first, list) and parts_of(first[0]) is not None


def _identities(cells: Cells, said: Mapping[str, str], taken: Sequence[str]) -> Roles:
    """The columns of the item, the annotator, the text and so on."""
    free = [header for header in cells.columns if header not in taken]
    usable = {role: name for role, name in said.items() if not name or matching(free, name)}
    roles = {role: own[0] for role, own in candidates(free, usable).items()}
    roles = {role: it for role, it in roles.items() if role not in ("start", "end", "question")}
    if header_key(roles.get("markable", "")) == "mention" and "markable" not in usable:
        del roles["markable"]
    if "markable" not in roles and "document" in roles:
        roles["markable"] = roles.pop("document")
    free = [header for header in free if header not in roles.values()]
    for role, keys in (("text", _TEXTS), ("markable", _IDS), ("annotator", ())):
        liked = [it for it in free if role != "text" and priors(it)[role] >= LOOSE]
        if role not in roles and said.get(role) != "" and (own := _named(free, keys) + liked):
            roles[role] = own[0]
            free.remove(own[0])
    if timed := _named(free, ("leadtime",)):
        roles.setdefault("seconds", timed[0])
    return roles


def roles_of_spans(cells: Cells, said: Mapping[str, str], *, sure: bool) -> Roles | None:
    """The role of each column, if the table holds spans. `sure` says that it is expected to.

    A list of spans has the role "spans". A "label" beside that is an answer to another question.
    """
    headers = list(cells.columns)
    if bounds := _offset_columns(cells, said):
        roles = _identities(cells, said, list(bounds.values())) | bounds
        free = [header for header in headers if header not in roles.values()]
        for role, keys in (("label", TYPES), ("quote", _QUOTES)):
            if named := _named(free, keys):
                roles.setdefault(role, named[0])
        offsets = None if sure else offsets_in(cells, said)
        if sure or (offsets is not None and _marks_spans(cells, roles, offsets)):
            return roles
    lists = [header for header in headers if _lists_spans(cells, header)]
    if sure and not lists:  # perhaps nothing at all was marked
        lists = [h for h in headers if {*cells.values(h).to_pylist()} - {""} == {NOTHING}]
        lists = _named(lists, ("label", "entities", "spans", "labels")) or lists
    lists = matching(lists, said.get("label", "")) or _named(lists, ("label",)) or lists
    return _identities(cells, said, lists) | {"spans": lists[0]} if lists else None


def _offset_columns(cells: Cells, said: Mapping[str, str]) -> Roles:
    headers, found = list(cells.columns), {}
    for role, keys in (("start", STARTS), ("end", ENDS)):
        if (
            own := matching(headers, said[role])
            if said.get(role)
            else _named(headers, sorted(keys))
        ):
            found[role] = own[0]
    return found if len(found) == 2 else {}


def offsets_in(cells: Cells, said: Mapping[str, str]) -> pd.DataFrame | None:
    """The `start` and `end` of the first rows, if columns so named have what could be offsets."""
    if not (roles := _offset_columns(cells, said)):
        return None
    top = cells.top(_GLANCE)
    written = pd.DataFrame({role: top.text(header) for role, header in roles.items()}).astype("str")
    start, end = (pd.to_numeric(written[role], errors="coerce") for role in roles)
    whole = (start % 1 == 0) & (end % 1 == 0) & (end <= LONGEST_OFFSET)
    filled = (~written["start"].str.lower().isin(_NO_OFFSET)).sum()
    if not filled or whole.sum() < 0.8 * filled or (start < end).sum() < filled / 2:
        return None
    return pd.DataFrame({"start": start, "end": end})


def _marks_spans(cells: Cells, roles: Roles, offsets: pd.DataFrame) -> bool:
    """Whether people chose these offsets, which are then neither times nor part of the item.

    People who mark spans differ within an item. And they mark several, or none, or the same one.
    """
    top = cells.top(_GLANCE)
    ids = {
        role: top.text(roles[role]).codes if role in roles else 0
        for role in ("document", "markable", "annotator")
    }
    rows, item = offsets.assign(**ids), ["document", "markable"]
    spans = rows.drop_duplicates([*item, "start", "end"])
    if "label" in roles and (rows["start"].isna() & ~top.filled(roles["label"])).any():
        return True
    meet = len(spans) < 0.8 * len(rows) and rows["start"].max() > 0  # a timer starts at 0
    return bool(spans.duplicated(item).any() and (meet or rows.duplicated(list(ids)).any()))


def roles_of_texts(cells: Cells, said: Mapping[str, str], *, sure: bool) -> Roles | None:
    """The columns of a table of texts, if it is one. `sure` says that it was given as such."""
    roles = _identities(cells, said, [])
    rest = [header for header in cells.columns if header not in roles.values()]
    if sure and "text" not in roles and rest:
        roles["text"] = max(rest, key=lambda header: cells.columns[header].nbytes)
        rest.remove(roles["text"])
    if sure and "markable" not in roles and len(rest) == 1:
        roles["markable"] = rest[0]
    is_bare = sure or not {"label", "annotator"} & roles.keys()
    kept: Roles = {role: roles[role] for role in ("document", "markable", "text") if role in roles}
    return kept if is_bare and {"markable", "text"} <= roles.keys() else None


def read_table(cells: Cells, roles: Mapping[str, str]) -> Found:
    """The answers in a table with these roles. One of texts gives answers without marks."""
    source, lines = cells.source, cells.lines.tolist()

    def column(role: str, *, ids: bool = False) -> list[str]:
        if role not in roles:
            return [""] * len(lines)
        return list(cells.ids(roles[role])) if ids else cells.columns[roles[role]].to_pylist()

    keys = zip(*(column(it, ids=True) for it in ("document", "markable", "annotator")), strict=True)
    texts, quotes, types = column("text"), column("quote"), column("label")
    starts, ends, lists = column("start"), column("end"), column("spans")
    if "start" in roles and _are_quotes(texts, starts, ends):
        texts, quotes = column(""), texts
    if "markable" not in roles and not any(texts):
        remedy = f"Its columns are {listed(list(cells.columns))}. Name one with --markable-column."
        raise InputError("It holds spans, but no column says in which text.", remedy, source)
    times, seconds = column("time"), column("seconds")
    waiting = [~cells.filled(it) for it in _named(list(cells.columns), ("annotationid",))]
    answers: dict[object, Answer] = {}
    for row, (document, item, who) in enumerate(keys):
        line = lines[row]
        new = Answer(item, who, line, [], texts[row], document, times[row], seconds[row])
        own = answers.setdefault(
            (document, item or texts[row], who) if "start" in roles else row, new
        )
        if "spans" in roles and waiting and waiting[0][row]:
            own.left_out = "a task that nobody has annotated"
        elif "annotator" in roles and not who:
            own.left_out = "no annotator"
        elif "spans" in roles and not lists[row].strip() and not waiting:
            own.left_out = "no label"
        elif len(by_user := _by_user(lists[row])) and not who:
            del answers[row]
            for user, spans in by_user.items():
                marks = marks_in(spans, source, line)
                answers[row, user] = replace(new, annotator=user, marks=marks)
        elif lists[row].strip():
            own.marks += marks_in(_parsed(lists[row]), source, line)
        elif not {starts[row].strip().lower(), ends[row].strip().lower()} <= _NO_OFFSET:
            own.marks.append(mark(starts[row], ends[row], types[row], source, line, quotes[row]))
    used = {header for role, header in roles.items() if role != "label" or "spans" not in roles}
    findings = cells.findings
    if unused := [it for it in cells.columns if it not in used and cells.filled(it).any()]:
        findings += (Finding("unused_columns", f"Columns that were not used: {listed(unused)}."),)
    name = "table of spans" if roles.keys() & {"start", "spans"} else "text table"
    return Found(name, list(answers.values()), findings)


def _by_user(cell: str) -> dict[str, list[object]]:
    """The spans of each user, where each span names one, as in doccano's older exports."""
    found: dict[str, list[object]] = {}
    spans = _parsed(cell) if '"user"' in cell else None
    for span in spans if isinstance(spans, list) else ():
        if isinstance(span, dict) and "user" in span:
            found.setdefault(spell(span["user"]), []).append(span)
    return found


def _are_quotes(texts: list[str], starts: list[str], ends: list[str]) -> bool:
    """Whether a column named text has each span's own words, and not the text around them."""
    spans = pd.DataFrame({"start": starts, "end": ends}).apply(pd.to_numeric, errors="coerce")
    spans = spans.assign(letters=[len(text) for text in texts]).dropna()
    return bool(2 * (spans["letters"] < spans["end"]).sum() > (spans["start"] > 0).sum())


def holds_spans(record: Mapping[str, object]) -> bool:
    """Whether a JSON object may be a row of either table: a look that spares making the table."""
    fields = flatten(dict(record))
    return any(header_key(spell(key)) in STARTS for key in fields) or any(
        isinstance(value, list) and value and parts_of(value[0]) for value in fields.values()
    )
