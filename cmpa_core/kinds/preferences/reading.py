"""Recognising a table of two things and a verdict, and finding its columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.corpus.columns import text_column
from cmpa_core.corpus.row_numbers import FILE
from cmpa_core.kinds.preferences.labels import Preferences
from cmpa_core.kinds.preferences.pairs import things_in
from cmpa_core.kinds.preferences.tables import (
    GOLD,
    MADE,
    OF_CELLS,
    OF_RECORDS,
    sides_chosen,
    unjudged_pairs,
    with_one_verdict,
)
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.containers.opening import open_table
from cmpa_core.readers.containers.records import Records
from cmpa_core.readers.guessing.names import LOOSE, is_named, priors
from cmpa_core.readers.guessing.stacks import Member, Proposal, Stack
from cmpa_core.readers.headers import header_key, matching, role_of
from cmpa_core.readers.kind_reading import KindReading
from cmpa_core.readers.plain_table import TableGiven, table_cells
from cmpa_core.readers.recipe import MACHINE, Recipe, SourceRecipe
from cmpa_core.readers.unfolding import EXPORTS, as_cells

_SIDE_WORDS = {"left": "right", "first": "second", "a": "b", "1": "2", "0": "1", "x": "y"}
_THIRD_WORDS = {"second": "third", "b": "c", "2": "3", "1": "2", "y": "z"}
_WINNER = re.compile(r"win|prefer|better|best|chosen|verdict|selected|vote|pairwise|comparison")
_PROMPTS = ("prompt", "question", "query", "instruction", "input", "context", "topic", "document")
_OPTIONAL = ("time", "seconds", "status")
_PLATFORMS = {each.name: each for each in EXPORTS}
_TOP = 500  # rows that show which column is which
_MOST_COLUMNS = 12  # of a table in which any two may be the things
_MOSTLY = 0.9
_SCORE = 40  # such a table also reads well as classes, which is the mistake to avoid
_ANONYMOUS, _UNJUDGED = "(anonymous)", "(no verdict)"


class PreferenceReading(KindReading):
    """crowd-kit's layout, arena battles, and platforms' exports with two things side by side."""

    table_formats = (OF_CELLS, OF_RECORDS)

    def propose(self, stack: Stack, given: Recipe) -> list[Proposal]:
        steps = []
        for member in stack.members:
            name = member.title if len(stack.members) > 1 else _ANONYMOUS
            if given.layout not in (None, "long") or not (step := _step(member, given, FILE, name)):
                return []
            steps.append(step)
        by_file = len(steps) > 1 and steps[0].columns["annotator"] == FILE
        return [
            Proposal(
                _SCORE,
                {"label_type": Preferences.name, "columns": given.columns},
                lambda: steps,
                by_file=by_file,
            )
        ]

    def companion(
        self, member: Member, people: Sequence[RawCorpus], given: Recipe
    ) -> SourceRecipe | None:
        prompted = any(text_column(each.judgments, "document").categories.any() for each in people)
        columns = {
            role: name
            for role, name in given.columns.items()
            if matching(list(member.cells.columns), name)
        }
        given = replace(
            given, label_type=Preferences.name, columns=columns | {**given.gold_columns}
        )
        return _step(
            member, given, MACHINE, member.step.annotator or member.title, prompted=prompted
        )

    def items(self, given: TableGiven) -> RawCorpus:
        """A row a pair. A column named control or known may have its verdict."""
        cells = table_cells(given)
        headers, roles = list(cells.columns), _roles(list(cells.columns), cells, is_machine=False)
        cells = cells.adding({_UNJUDGED: pa.repeat("left", len(cells.lines))})
        if not (
            settings := _things_and_verdict(cells.top(_TOP), headers, [_UNJUDGED], stated=True)
        ):
            raise InputError(
                "It names no pairs.", "Give it the columns left and right.", cells.source
            )
        free = [header for header in headers if header not in settings.values()]
        settings |= _context(cells, free, roles, settings, None)
        known = [*matching(free, "control"), *matching(free, "known")]
        return unjudged_pairs(cells, settings | ({"gold": known[0]} if known else {}))

    def claims(self, step: SourceRecipe) -> bool:
        return step.format in (OF_CELLS.name, OF_RECORDS.name)

    def in_words(self, corpus: Corpus, items: str) -> str:
        things = {*things_in(corpus.markables["markable"]).to_numpy().ravel()}
        return f"chose the better of two in {items}, among {len(things):,} things"


READING = PreferenceReading


def _step(
    member: Member, given: Recipe, unsigned: str, name: str, *, prompted: bool | None = None
) -> SourceRecipe | None:
    """The recipe of a table, if it holds comparisons.

    Args:
        unsigned: The made-up column of annotators for a table that has none; `name` fills it.
        prompted: Whether the people's items have prompts, if this table goes with theirs.
    """
    step, cells, export = member.step, member.cells, member.export
    if export and step.format not in _PLATFORMS:  # lists such as conversations pass for answers
        cells, export = (
            as_cells(open_table(member.source.uncompressed(), step), companion=False),
            None,
        )
    headers = list(cells.columns)
    roles = dict(export.roles) if export else _roles(headers, cells, is_machine=unsigned == MACHINE)
    roles |= {
        role: "".join(matching(headers, it)[:1])
        for role, it in given.columns.items()
        if not (export and role == "label")
    }
    free = [
        h
        for h in headers
        if h not in (roles.get(role) for role in ("annotator", "text" * bool(export), *_OPTIONAL))
    ]
    verdicts = (
        [roles["label"]]
        if roles.get("label")
        else sorted(free, key=lambda h: (not _WINNER.search(h.lower()), role_of(h) != "label"))
    )
    if not (
        settings := _things_and_verdict(
            cells.top(_TOP), free, verdicts, stated=bool(given.label_type)
        )
    ):
        return None
    settings |= _context(
        cells, [h for h in free if h not in settings.values()], roles, settings, prompted
    )
    columns = {"annotator": roles.get("annotator") or unsigned, **MADE}
    columns |= {role: roles[role] for role in _OPTIONAL if roles.get(role)}
    if roles.get("gold") not in (None, "", settings["verdict"]):
        settings["gold"], columns["gold"] = roles["gold"], GOLD
    format = OF_CELLS.name
    if export:
        settings |= {"format": step.format, "question": export.answer_field}
        format = OF_RECORDS.name if _PLATFORMS[step.format].takes is Records else format
    question = export.question if export else ""
    return replace(
        step,
        format=format,
        columns=columns,
        settings=settings,
        annotator=name,
        json_cells=False,
        question=question,
    )


def _roles(headers: Sequence[str], cells: Cells, *, is_machine: bool) -> dict[str, str]:
    """The columns that their names give a role, besides the things and the verdict."""
    roles = {role: h for h in reversed(headers) if (role := role_of(h)) and role != "label"}
    people = (
        h
        for h in headers
        if priors(h)["annotator"] >= LOOSE or (is_machine and is_named(h, "machine"))
    )
    sided = {h for pair in _sided(headers) for h in pair[:2]}
    roles.setdefault("annotator", next((h for h in people if h not in sided), ""))
    if "time" in roles and cells.holds_durations(roles["time"]):
        roles.setdefault("seconds", roles.pop("time"))
    return roles


def _words(header: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())


def _sided(headers: Sequence[str]) -> Iterator[tuple[str, str, str, str]]:
    """Two headers that differ only in a word for the side, and have no third; with those words."""
    by_words = {(*_words(header),): header for header in headers}
    for words, header in by_words.items():
        for place, word in enumerate(words):
            other = _SIDE_WORDS.get(word, "")
            twin, third, before = (
                (*words[:place], it, *words[place + 1 :])
                for it in (other, _THIRD_WORDS.get(other, ""), "0")
            )
            if (
                twin in by_words
                and third not in by_words
                and not (word == "1" and before in by_words)
            ):
                yield header, by_words[twin], word, other


def _things_and_verdict(
    cells: Cells, headers: Sequence[str], verdicts: Sequence[str], *, stated: bool
) -> dict[str, str]:
    """The settings for the things, their texts and the verdict; none if no columns fit."""
    pairs = [
        dict(zip(("left", "right", "left_word", "right_word"), it, strict=True))
        for it in _sided(headers)
    ]
    outcomes = [each for each in pairs if "win" in each["left"].lower()]
    pairs = [each for each in pairs if each not in outcomes and _differ(cells, each)]
    has_winner = any("winner" in _words(each) for each in verdicts)
    if not pairs and (stated or has_winner) and len(headers) <= _MOST_COLUMNS:
        pairs = [{"left": one, "right": other} for one, other in combinations(headers, 2)]
        pairs = [each for each in pairs if _differ(cells, each) and _recur(cells, each)]
    # Names rather than their numbers, scores or texts.
    pairs.sort(
        key=lambda it: (
            cells.holds_durations(it["left"]),
            not _recur(cells, it),
            _length(cells, it["left"]),
        )
    )
    marked: dict[str, str] = {}
    for each in outcomes[:1]:
        marked = {"verdict": "(winner)", "left_won": each["left"], "right_won": each["right"]}
        if tied := next((h for h in headers if {"tie", "draw"} & {*_words(h)}), None):
            marked["tied"] = tied
        cells, verdicts = with_one_verdict(cells, marked), [marked["verdict"]]
    for verdict in verdicts:
        fitting = (
            it
            for it in pairs
            if verdict not in it.values() and _is_verdict(cells, verdict, it, stated=stated)
        )
        if pair := next(fitting, None):
            texts = max(pairs, key=lambda it: _length(cells, it["left"]))
            is_text = "left_word" in texts and _length(cells, texts["left"]) > _length(
                cells, pair["left"]
            )
            own = {f"{side}_text": texts[side] for side in ("left", "right") if is_text}
            return pair | own | marked | {"verdict": verdict}
    return {}


def _is_verdict(cells: Cells, header: str, pair: Mapping[str, str], *, stated: bool) -> bool:
    """Whether a column says which of the two won. Letters and digits could be any classes, and a
    name the answer to a quiz, so those need a telling header or things that meet other rivals."""
    sides, by_name = sides_chosen(cells, header, pair)
    filled = cells.filled(header)
    if (
        not sides.isin(["left", "right"]).any()
        or (sides != "").sum() < (0.5 if stated else _MOSTLY) * filled.sum()
    ):
        return False
    if not (stated or "left_word" in pair):  # only names show which columns are the things
        return by_name
    given = cells.text(header).categories.str.lower()
    if (
        stated
        or _WINNER.search(header.lower())
        or given.isin(["left", "right", "tie", "model_a"]).any()
    ):
        return True
    is_digits = not by_name and given.str.fullmatch(r"[\d.]*").all()
    return not is_digits and (_recur(cells, pair) or pair.get("left_word") == "left")


def _differ(cells: Cells, pair: Mapping[str, str]) -> bool:
    same = pc.sum(pc.equal(cells.columns[pair["left"]], cells.columns[pair["right"]]), min_count=0)
    return bool(4 * same.as_py() < len(cells.lines))


def _recur(cells: Cells, pair: Mapping[str, str]) -> bool:
    """Whether things stand on both sides, as they do when several are ranked."""
    left, right = (cells.ids(pair[side]).categories for side in ("left", "right"))
    return bool(left.isin(right).any())


def _length(cells: Cells, header: str) -> float:
    return float(pc.mean(pc.utf8_length(cells.columns[header])).as_py() or 0)


def _context(
    cells: Cells,
    headers: Sequence[str],
    roles: Mapping[str, str],
    things: Mapping[str, str],
    prompted: bool | None,
) -> dict[str, str]:
    """The settings for what tells one comparison of two things from another."""
    by_key = {header_key(re.sub(r"(?i)^(data|input)[.:]", "", h)): h for h in headers}
    numbers, texts = (
        [by_key[name + end] for name in _PROMPTS if name + end in by_key] for end in ("id", "")
    )
    found = {
        "prompt": next(iter([*numbers, *texts]), roles.get("document", "")),
        "prompt_text": next((h for h in texts if not cells.holds_durations(h)), ""),
        "id": roles["markable"] if roles.get("markable") in headers else "",
        "turn": by_key.get("turn", ""),
    }
    if "document" in roles and (not roles["document"] or role_of(roles["document"]) != "document"):
        found["prompt"] = roles["document"]  # the user's choice
    if not found["prompt"] and found["id"]:
        needed = prompted or (
            prompted is None and _ids_tell_apart(cells, found["id"], roles, things)
        )
        found["prompt"] = found["id"] if needed else ""
    if prompted is False:
        found["prompt"] = ""
    return {key: header for key, header in found.items() if header}


def _ids_tell_apart(
    cells: Cells, header: str, roles: Mapping[str, str], things: Mapping[str, str]
) -> bool:
    """Whether ids stand for prompts: several people share one, and someone met a pair under two."""
    ids = cells.ids(header)
    if not roles.get("annotator") or len(ids.categories) == len(ids):
        return False
    left, right = (pd.Series(cells.ids(things[side])).astype("str") for side in ("left", "right"))
    met = pd.DataFrame(
        {"first": left.where(left < right, right), "second": right.where(left < right, left)}
    )
    met = met.assign(who=cells.ids(roles["annotator"]), id=ids).drop_duplicates()
    return bool(met.duplicated(["first", "second", "who"]).any())
