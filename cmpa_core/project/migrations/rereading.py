"""Reading the files of a schema 1 import as its release did.

The readers' guesses improve, and verdicts name the items of the old reading. So a reading is
checked against what the project recorded: its counts, and the ids and labels of its fits.
"""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import pandas as pd

from cmpa_core.api.questions import kind_of
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.progress import silent
from cmpa_core.corpus import Corpus, Question
from cmpa_core.corpus.label_choice import LabelChoice
from cmpa_core.corpus.row_numbers import FILE
from cmpa_core.project.contents import EXPORT, Contents, extended, started, with_attached
from cmpa_core.project.imports import Mode, counts_of
from cmpa_core.project.migrations.old_guess.recipes import guess as old_guess
from cmpa_core.project.sources import COPIES, Originals, Source
from cmpa_core.readers.loading import Guesser
from cmpa_core.readers.recipe import Recipe

_FIRST_RULES = "_first_rules"
# Unless it was told, the release read ticks only where one of these, or a team's files, said so.
_SAY_TICKS = ("Figure Eight", "Zooniverse", "Label Studio", "nested JSON")


class _OldOriginals(Originals):
    """Files that are read as the releases of schema 1 read them."""

    @property
    def guesser(self) -> Guesser:
        return old_guess


@dataclass(frozen=True, eq=False)
class OldImport:
    """An import as schema 1 recorded it.

    Attributes:
        revised: Whether it changed only attached files or marks.
        labels: The `document`, `markable` and `label` of its last fit, if one is kept.
        workloads: How many judgments each annotator had in that fit's corpus.
        left_out: The annotators that each of its fits left out, by the fit's id.
    """

    id: int
    time: str
    mode: Mode
    content: str
    task: str
    dropped: int
    counts: dict[str, int]
    originals: Originals
    revised: bool
    labels: pd.DataFrame | None
    workloads: dict[str, int]
    left_out: dict[int, tuple[str, ...]]


def old_imports(connection: Connection, folder: Path) -> list[OldImport]:
    """Every import of a schema 1 database, the oldest first."""
    olds = []
    query = "SELECT id, time, mode, content, manifest, counts FROM imports ORDER BY id"
    for number, time, mode, content, manifest, counts in connection.execute(query).fetchall():
        manifest, counts = json.loads(manifest), json.loads(counts)
        first = "task" not in counts or _FIRST_RULES in manifest["options"]
        labels, workloads, left_out = None, {}, {}
        fits = "SELECT id, labels, annotators FROM fits WHERE import = ? ORDER BY id"
        for fit, *tables in connection.execute(fits, (number,)).fetchall():
            labels, people = (pd.read_parquet(io.BytesIO(table)) for table in tables)
            people = people[people["judgments"] > 0]
            workloads = dict(zip(people["annotator"], people["judgments"], strict=True))
            left_out[fit] = tuple(sorted(people.loc[people["normal"] == "", "annotator"]))
        olds.append(
            OldImport(
                *(number, time, mode, content),
                task=counts.pop("task", ""),
                dropped=counts.pop("dropped", 0),
                counts=counts,
                originals=_originals(manifest, first, folder),
                revised=bool(manifest.get("revised")),
                labels=labels,
                workloads=workloads,
                left_out=left_out,
            )
        )
    return olds


def read_again(old: OldImport, before: Contents | None) -> Contents:
    """The contents after an import, by the reading that best matches the project's records.

    Raises:
        InputError: If its files, or those of the imports that it adds to, cannot be read at all.
    """
    if old.mode == "add" and before is None:
        raise InputError("The files before this import cannot be read.")
    if before and old.revised and old.mode == "add":
        changed = old.originals.changed_from(before.originals)
        return with_attached(before, old.originals, changed, silent)
    tried, errors = [], []
    for originals in _readings(old, before):
        try:
            contents = _read(old, originals, before)
        except InputError as error:
            errors.append(error)
            continue
        if not any(misses := _misses(old, contents.corpus)):
            return contents
        tried.append((misses, contents))
    if not tried:
        raise errors[0]
    return _with_notice(old, min(tried, key=lambda each: each[0])[1])


def _originals(manifest: dict[str, Any], first_release: bool, folder: Path) -> Originals:
    def sources(stored: dict[str, Any]) -> tuple[Source, ...]:
        fields = ("kind", "name", "above", "files")
        several = stored.get("parts") or [stored]
        return tuple(Source(*(each[name] for name in fields)).check() for each in several)

    said = {key: value for key, value in manifest["options"].items() if key != _FIRST_RULES}
    options = Recipe.of(**said)
    if first_release:
        options = replace(options, repairs=("stray_quotes", "repeated_headers"), liberties=())
    inputs = tuple(one for each in manifest["inputs"] for one in sources(each))
    attached = {role: sources(each) for role, each in manifest["companions"].items()}
    return _OldOriginals(inputs, attached, options, copies=folder / COPIES)


def _readings(old: OldImport, before: Contents | None) -> Iterator[Originals]:
    """The ways in which the release may have read the files, the likeliest first."""
    originals = old.originals
    same_labels = before and originals.options.labels == before.originals.options.labels
    if before and same_labels and old.mode == "add":
        yield replace(originals, question=before.corpus.questions[0])
    yield originals
    if originals.options.labels == LabelChoice():
        for name in ("class", "multi"):
            yield replace(originals, question=Question(kind_of(LabelChoice(name))))


def _read(old: OldImport, originals: Originals, before: Contents | None) -> Contents:
    """The migration's one way to the readers of judgments."""
    if before and old.mode == "add":
        return extended(before, originals, silent, edits=False)[0]
    return started(originals, silent)


def _misses(old: OldImport, corpus: Corpus) -> tuple[bool, int, int]:
    """How far a corpus is from the records: in its kind, in its ids, and in its counts."""
    counts = counts_of(corpus)
    # The release dropped texts that nobody had judged, which are items now.
    if corpus.judgments["item"].nunique() <= old.counts["markables"] < counts["markables"]:
        counts["markables"] = old.counts["markables"]
    off = sum(abs(counts[name] - old.counts[name]) for name in counts)
    lost = 0 if old.labels is None else int((corpus.find_items(old.labels) < 0).sum())
    workloads = corpus.judgments["annotator"].value_counts()
    lost += sum(workloads.get(name, 0) != count for name, count in old.workloads.items())
    return not _is_its_kind(old, corpus), lost, off


def _is_its_kind(old: OldImport, corpus: Corpus) -> bool:
    """Whether the release would have read this kind of label. It never chose ratings by itself."""
    if old.originals.options.labels != LabelChoice() or corpus.kind.name == "anaphora":
        return True
    if corpus.kind.name not in ("class", "multi"):
        return False
    if old.labels is not None and len(old.labels):
        listed = old.labels["label"].str.fullmatch(r'\[(".*")?\]').all()
        known = corpus.judgments["label"].cat.categories
        as_classes = old.labels["label"].isin(known).all() if corpus.kind.name == "class" else False
        return bool(as_classes or listed == (corpus.kind.name == "multi"))
    return corpus.kind.name == "class" or any(
        each.format.startswith(_SAY_TICKS) or each.columns.get("annotator") == FILE
        for each in corpus.receipt.sources
    )


def _with_notice(old: OldImport, contents: Contents) -> Contents:
    """The contents with a warning on their receipt that they differ from the records."""
    was, now = (
        "{markables:,} items, {annotators:,} annotators and {judgments:,} judgments".format(**each)
        for each in (old.counts, counts_of(contents.corpus))
    )
    notice = Finding(
        "read_differently",
        f"On upgrading, the project's files were not read exactly as it had recorded. "
        f"It had {was}, and now has {now}.",
        "warning",
        "Check the columns on the Data page, and look for decisions that have lost their item.",
    )
    parts = list(contents.parts)
    for place, part in enumerate(parts):
        if part.role == EXPORT and part.new:
            rows = replace(part.new.rows, receipt=part.new.rows.receipt.noting(notice))
            parts[place] = replace(part, new=replace(part.new, rows=rows))
    return replace(contents, parts=tuple(parts))
