"""A file or sheet for each annotator, the usual way of a small team.

No such table can be read alone: who gave the answers, which rows are the same item and often which
column holds the label show only beside the others. So `Team` holds them back until all are open.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import pandas as pd
import pyarrow as pa

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.row_numbers import FILE, ROW, TEXT_IDS
from cmpa_core.readers.formats import Table, answers_in
from cmpa_core.readers.nested.bystanders import DOUBT
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.companions import joined_text
from cmpa_core.readers.tables.headers import header_key, listed
from cmpa_core.readers.tables.kinds import PLAIN, is_named_gold
from cmpa_core.readers.tables.options import TableOptions, which_question
from cmpa_core.readers.tables.totals import without_totals
from cmpa_core.readers.team.items import Matched, match_items
from cmpa_core.readers.team.labels import choose_labels, possible_labels
from cmpa_core.readers.team.members import (
    FLAT,
    Member,
    first_reading,
    is_unsigned,
    names_of,
    sole_account,
    with_plain_labels,
)

Key = tuple[int, str]
"""The number of a file among the inputs, and the title of one of its tables."""

_TEXTS = "(inputs)"
_NAMES_OF_TEXTS = ("text", "texts", "items", "sentences")


@dataclass
class Team:
    """Collects the tables that may each be one annotator's, out of so many `files`."""

    choices: TableOptions
    files: int
    _members: list[Member] = field(default_factory=list)
    _signed: bool = False

    @property
    def _expected(self) -> bool:
        return self.choices.annotator_from_file or bool(self.choices.earlier_team)

    def offer(
        self, number: int, tables: Mapping[str, Table], around: Sequence[str], *, found: bool
    ) -> dict[str, Table]:
        """Look at a file's tables, and hold back those that may be one person's.

        Args:
            number: Tells the file from the others.
            tables: Its tables, by title.
            around: The names of the file, of its folder, and of the input that it is in.
            found: Whether it lay in a folder or zip.

        Returns:
            The tables; a lone one as its answers, where these need not be worked out again.
        """
        forced, tables = self.choices.annotator_from_file, dict(tables)
        if self.choices.layout != "long" or self.choices.columns.get("annotator"):
            return tables
        if self.files == len(tables) == 1 and not self._expected:
            return tables
        stem = PurePosixPath(around[0].removesuffix(".gz")).stem
        names = (stem, around[1], PurePosixPath(around[2]).stem)
        choices = self.choices
        if len(tables) > 1 and choices.question in tables:
            choices = replace(choices, question=None)
        for title, table in tables.items():
            try:
                answers = first_reading(table, choices)
            except InputError:  # it is raised again when the table is read
                continue
            if found and answers.format in DOUBT:  # settings and counts look like this too
                continue
            account, is_sheet = sole_account(answers), len(tables) > 1
            is_key = is_named_gold(answers.cells.source) or not len(answers.cells.lines)
            if answers.kind == "texts" and header_key(title or stem) in _NAMES_OF_TEXTS:
                continue
            if account or is_unsigned(answers) or (forced and not is_key):
                own = (title if is_sheet else stem, *names)
                self._members.append(
                    Member((number, title), answers, own, found or is_sheet, account)
                )
            elif {"markable", "annotator"} <= answers.found.keys():
                self._signed |= "label" in answers.found or answers.format == FLAT
                if not is_sheet and answers.format not in (FLAT, PLAIN):
                    tables[title] = answers
        return tables

    def holds(self, number: int) -> bool:
        """Whether the file that was offered last has a table that is held back."""
        return bool(self._members) and self._members[-1].key[0] == number

    def settle(self, *, others: bool = False) -> dict[Key, Answers]:
        """The answers of those tables that are one annotator's each. The rest are read as usual.

        Args:
            others: Whether some other file holds judgments.
        """
        if self.choices.annotator_from_file:
            return self._read(self._members)
        exports = [each for each in self._members if each.account]
        plain = [each for each in self._members if not each.account]
        if others or self._signed or exports:
            # Beside judgments, a table that was not asked for is more likely a model's output.
            plain = [m for m in plain if not m.found and m.answers.kind == "judgments"]
        accounts = Counter(each.account for each in exports)
        alike = self._expected or max(accounts.values(), default=0) > 1
        return (self._read_exports(exports) if alike else {}) | self._read(plain)

    def _read_exports(self, exports: Sequence[Member]) -> dict[Key, Answers]:
        """A project of the first release knows Label Studio's items by their task ids."""
        if not self.choices.first_rules or self._expected:
            return self._read(exports)
        with suppress(InputError):
            team = self._read(exports)
            if not any(each.found["markable"][0] in (TEXT_IDS, ROW) for each in team.values()):
                return team
        return {}

    def _read(self, members: Sequence[Member]) -> dict[Key, Answers]:
        members, choices = _of_one_question(members, self.choices)
        members = [each for each in members if not each.is_derived]
        members = _alike([each for each in members if possible_labels(each, choices)], choices)
        if len(members) < 2 - self._expected:
            return {}
        members = [_without_totals(each, possible_labels(each, choices)) for each in members]
        possible = [possible_labels(each, choices) or [""] for each in members]
        unasked = [possible_labels(each, TableOptions()) for each in members]
        answers_of = [[*one, *other] for one, other in zip(possible, unasked, strict=True)]
        matched = match_items(members, answers_of, choices)
        if not self._expected and not _are_people(members, matched):
            return {}
        labels = choose_labels(members, possible, matched.ids)
        places = [place for place, label in enumerate(labels) if label]
        if len(places) < 2 - self._expected:
            return {}
        answered = [
            {*matched.ids[at].filter(members[at].cells.filled(labels[at])).to_pylist()} - {""}
            for at in places
        ]
        _refuse_rival_sheets([members[at] for at in places], answered)
        names = names_of([members[at] for at in places], answered)
        people = listed(list(dict.fromkeys(names)))
        notes = [f"Each annotator was named after their file or sheet: {people}.", matched.note]
        if (account := members[0].account) and not self._expected:
            notes[0] = f"Several exports of Label Studio have only the user {account}. {notes[0]}"
        team = {}
        for at, name in zip(places, names, strict=True):
            answers = _signed(members[at], name, labels[at], matched, at, notes, choices)
            question = answers.question or self.choices.question or ""
            team[members[at].key] = replace(answers, question=question)
        return team


def _of_one_question(
    members: Sequence[Member], choices: TableOptions
) -> tuple[Sequence[Member], TableOptions]:
    """Where each person has a workbook, the question may name one of its sheets."""
    picked = [each for each in members if each.key[1] and each.key[1] == choices.question]
    return (picked, replace(choices, question=None)) if picked else (members, choices)


def _refuse_rival_sheets(members: Sequence[Member], items: Sequence[set[str]]) -> None:
    """Ask for the question if a sheet's title recurs with the same items, and so does its file."""
    for level in (0, 1):
        uses = Counter(
            (m.key[level], item) for m, own in zip(members, items, strict=True) for item in own
        )
        if max(uses.values(), default=0) < 2:
            return
    if titles := list(dict.fromkeys(each.key[1] for each in members if each.key[1])):
        raise which_question(titles, None)


def _alike(members: Sequence[Member], choices: TableOptions) -> list[Member]:
    """Without tables that share no column but a label's with the usual one, such as a codebook."""

    def about_items(member: Member) -> frozenset[str]:
        labels, found = possible_labels(member, choices)[:1], member.answers.found
        keys = {header_key(header) for header in member.cells.columns if header not in labels}
        return frozenset(keys | (found.keys() & {"markable", "text"}))

    keys = [about_items(each) for each in members]
    uses = Counter(keys)
    sizes = [(uses[own], len(each.cells.lines)) for own, each in zip(keys, members, strict=True)]
    usual = keys[sizes.index(max(sizes))] if members else frozenset()
    return [each for each, own in zip(members, keys, strict=True) if own & usual or own == usual]


def _without_totals(member: Member, labels: Sequence[str]) -> Member:
    if member.answers.format != PLAIN:
        return member
    found = member.answers.found
    names = [*found.get("markable", ()), *found.get("text", ()), *[*member.cells.columns][:1]]
    cells = without_totals(member.cells, names, labels[:1])
    return replace(member, answers=replace(member.answers, cells=cells))


def _are_people(members: Sequence[Member], matched: Matched) -> bool:
    """Whether the tables answer the same items, unlike batches or a training and a test set.

    Two exports of one person's work in Label Studio share items too, but also their times.
    """
    rows = pd.concat(
        pd.DataFrame({"id": ids.to_pandas(), "account": each.account, "when": _when(each)})
        .query("id != ''")
        .drop_duplicates("id")
        for each, ids in zip(members, matched.ids, strict=True)
    )
    again = int(rows.duplicated(["id", "account"]).sum())
    if members[0].account:
        return 2 * int(rows.duplicated().sum()) < again
    # A few texts may be in both a training and a test set.
    if 20 * again <= min(len(ids) for ids in matched.ids):
        if all(each.answers.kind != "judgments" for each in members):
            return False
        tables = listed([each.cells.source for each in members], most=5)
        cause = f"The tables {tables} have no column for the annotator, and hardly share an item."
        raise InputError(cause, "If each holds one annotator's answers, add: --annotator-from-file")
    return True


def _when(member: Member) -> "pd.Series[str] | str":
    time = member.answers.found.get("time")
    return member.cells.columns[time[0]].to_pandas() if time else member.cells.source


def _signed(
    member: Member,
    name: str,
    label: str,
    matched: Matched,
    place: int,
    notes: Sequence[str],
    choices: TableOptions,
) -> Answers:
    """A member's answers, with columns for its annotator and its items."""
    item, texts, answers = matched.headers[place], matched.texts[place], member.answers
    cells = answers.cells
    if item in (TEXT_IDS, ROW):
        cells = cells.adding({item: matched.ids[place]})
    if answers.format == FLAT:
        columns = {**choices.columns, "markable": item}
        answers = answers_in(cells, replace(choices, question=label, columns=columns), None)
    elif answers.format == PLAIN:
        found = {role: own for role, own in answers.found.items() if role != "question"}
        answers = Answers(PLAIN, cells, found | {"label": [label]})
        answers = with_plain_labels(answers, label)
    else:
        answers = replace(answers, cells=cells)
    cells = answers.cells.adding({FILE: pa.repeat(name, len(answers.cells.lines))}).noting(*notes)
    found = {**answers.found, "annotator": [FILE], "markable": [item]}
    if len(texts) == 1:
        found["text"] = texts
    elif (joined := joined_text(cells, {header: header for header in texts})) is not None:
        rest = {header: each for header, each in cells.columns.items() if header not in texts}
        cells, found["text"] = replace(cells, columns=rest | {_TEXTS: joined}), [_TEXTS]
    return replace(answers, cells=cells, found=found, fixed=(*answers.fixed, "annotator", "label"))
