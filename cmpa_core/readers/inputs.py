"""Reading each file of the inputs, and deciding which of them may be passed over."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.kinds.anaphora.formats.chains import holds_chains, read_chains
from cmpa_core.readers.broken import Breakages
from cmpa_core.readers.compressed import uncompressed
from cmpa_core.readers.formats import Table, is_xml, open_tables, read_table, read_tables, read_xml
from cmpa_core.readers.merging import merge_parts
from cmpa_core.readers.nested.bystanders import DOUBT, without_bystanders
from cmpa_core.readers.nested.items import WhichNestedQuestion
from cmpa_core.readers.sources import NotRecognised, Source, Upload, list_sources
from cmpa_core.readers.tables.answers import Answers
from cmpa_core.readers.tables.frames import frame_cells
from cmpa_core.readers.tables.headers import listed
from cmpa_core.readers.tables.options import Kind, TableOptions, WhichQuestion
from cmpa_core.readers.team import Team

Input = str | Path | Upload | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Job:
    """One file or DataFrame to read.

    Attributes:
        name: Its name, which no other job has.
        kind: What the user gave it as, if they said.
        container: The name of the input that it is in.
    """

    name: str
    item: Source | pd.DataFrame
    kind: Kind | None
    container: str = ""

    @property
    def found(self) -> bool:
        """Whether it lay in a folder or zip, and was not named by the user."""
        return isinstance(self.item, Source) and self.item.found

    @property
    def needed(self) -> bool:
        """Whether the user explicitly asked for this file, so that it must not be skipped."""
        return isinstance(self.item, pd.DataFrame) or (self.kind is not None and not self.found)

    @property
    def around(self) -> tuple[str, str, str]:
        """The names of the file, its folder and its input."""
        if isinstance(self.item, pd.DataFrame):
            return self.name, "", ""
        return self.item.name.rpartition("/")[2], "".join(self.item.folders[-1:]), self.container


def list_jobs(given: Sequence[tuple[Input | None, Kind | None]], stack: ExitStack) -> list[Job]:
    """Every file and DataFrame to read. Zips stay open until `stack` closes."""
    jobs: list[Job] = []
    uses: Counter[str] = Counter()

    def add(name: str, item: Source | pd.DataFrame, kind: Kind | None, container: str = "") -> None:
        uses[name] += 1
        jobs.append(
            Job(name if uses[name] == 1 else f"{name} ({uses[name]})", item, kind, container)
        )

    for item, kind in given:
        if isinstance(item, pd.DataFrame):
            add(f"{kind} DataFrame" if kind else "DataFrame", item, kind)
        elif isinstance(item, str | Path | Upload):
            container = item.name if isinstance(item, Upload) else Path(item).name
            for source in list_sources(item, stack):
                add(source.name, source, kind, container)
        elif item is not None or kind is None:
            cause = f"A {type(item).__name__} cannot be loaded."
            raise InputError(cause, "Give paths or DataFrames, each as an argument of its own.")
    return jobs


def without_copies_of(others: Sequence[Job], jobs: list[Job]) -> list[Job]:
    """The jobs, less any file of `others` that was only found in a folder of judgments.

    The only file of a folder stays, since one export may hold people's and machines' labels.
    """
    kept = [job for job in jobs if job.kind or not job.found or not _is_among(job, others)]
    return kept if any(job.kind is None for job in kept) else jobs


def without_peoples_files(others: Sequence[Job], of_machines: list[Job]) -> list[Job]:
    """The machines' files, less any of `others` that only lay in their folder, if some remain."""
    named = [job for job in others if not job.found]
    return [job for job in of_machines if not job.found or not _is_among(job, named)] or of_machines


def _is_among(job: Job, others: Sequence[Job]) -> bool:
    file = job.item
    return isinstance(file, Source) and any(
        each.size == file.size and each.read() == file.read()
        for each in (other.item for other in others)
        if isinstance(each, Source)
    )


@dataclass
class _Pile:
    """What has been read so far, by the number of its job, and why other files were not."""

    broken: Breakages
    parts: dict[int, RawCorpus] = field(default_factory=dict)
    strays: list[NotRecognised] = field(default_factory=list)
    unasked: list[WhichQuestion] = field(default_factory=list)
    judgments: int = 0

    def add(self, number: int, part: RawCorpus) -> None:
        self.parts[number] = part
        self.judgments += len(part.judgments)

    @contextmanager
    def reading(self, job: Job) -> Iterator[None]:
        unasked = None
        with self.broken.catching(needed=job.needed):
            try:
                yield
            except WhichQuestion as error:  # the file is not broken, so it is never skipped
                if isinstance(error, WhichNestedQuestion) and job.found and not job.kind:
                    self.unasked.append(error)
                else:
                    unasked = error
            except NotRecognised as error:
                if not job.found or job.kind:
                    raise
                self.strays.append(error)
        if unasked:
            raise unasked
        limits.check_limit(self.judgments, limits.MAX_JUDGMENTS, "judgments", None)


def read_jobs(
    jobs: Sequence[Job], choices: TableOptions, broken: Breakages, progress: Progress
) -> list[RawCorpus]:
    """What each job holds, in their order, and a last part with notes on skipped files."""
    pile, team = _Pile(broken), Team(choices, sum(job.kind is None for job in jobs))
    held: dict[int, dict[str, Table]] = {}
    chain_files: list[tuple[Source, Kind | None]] = []

    def tell(stage: str, chains_done: float) -> None:
        done = len(pile.parts) + len(pile.strays) + len(held) + chains_done * len(chain_files)
        progress(stage, done / len(jobs))

    def read(number: int, job: Job) -> None:
        # The layout and question are those of the judgments.
        own = TableOptions(choices.columns) if job.kind == "annotators" else choices
        if choices.first_rules and job.found and team.files > 1:
            own = replace(own, first_layouts=True)  # a file that was skipped stays skipped
        tables: dict[str, Table]
        if isinstance(job.item, pd.DataFrame):
            tables = {"": frame_cells(job.item, job.name)}
        else:
            source = uncompressed(replace(job.item, name=job.name))
            if holds_chains(source) and job.kind != "annotators":
                return chain_files.append((source, job.kind))
            if is_xml(source):
                return pile.add(number, read_xml(source, job.kind))
            tables = open_tables(source, own, job.kind)
        if job.kind is None:
            tables = team.offer(number, tables, job.around, found=job.found)
            if team.holds(number):
                return held.update({number: tables})
        part = read_tables(tables, job.name, own, job.kind)
        if job.kind == "gold":
            part = replace(part, gold=part.gold.assign(overrides=True))
        return pile.add(number, part)

    for number, job in enumerate(jobs):
        tell(f"Reading {job.name}", 0)
        with pile.reading(job):
            read(number, job)
    judged = (each for part in pile.parts.values() for each in part.receipt.sources if each.rows)
    others = any(each.format not in DOUBT for each in judged)
    own = team.settle(others=others or any(kind is None for _, kind in chain_files))
    for number in list(held):
        tables = held.pop(number)
        people = {title: own[number, title] for title in tables if (number, title) in own}
        with pile.reading(jobs[number]):
            pile.add(number, _read_held(tables, people, jobs[number].name, choices))
    parts = [pile.parts[number] for number in sorted(pile.parts)]
    parts += read_chains(chain_files, parts, broken, tell)
    parts = without_bystanders(parts, {job.name for job in jobs if job.found and not job.kind})
    read_rows = (each for part in parts for each in part.receipt.sources if each.rows)
    if pile.unasked and all(each.format in DOUBT for each in read_rows):
        raise pile.unasked[0]
    pile.strays += [NotRecognised(each.cause, each.remedy, each.source) for each in pile.unasked]
    if pile.strays and not broken.errors and all(part.judgments.empty for part in parts):
        raise _likeliest(pile.strays)
    # A file of controls or facts may lie in the folder of judgments too, and then was not skipped.
    used = {job.around[0] for job in jobs if job.kind in ("controls", "annotators")}
    strays = [error for error in pile.strays if str(error.source).rpartition("/")[2] not in used]
    return [*parts, RawCorpus(receipt=Receipt(findings=tuple(_stray_notes(strays))))]


def _read_held(
    tables: Mapping[str, Table], people: Mapping[str, Answers], source: str, choices: TableOptions
) -> RawCorpus:
    """A file that was held back: the tables that are one annotator's each, and any other sheets."""
    if not people:
        return read_tables(tables, source, choices, None)
    parts = [read_table(each, choices, None) for each in people.values()]
    skipped = []
    for title in (title for title in tables if title not in people):
        try:
            parts.append(read_table(tables[title], replace(choices, question=None), None))
        except NotRecognised:
            skipped.append(title)
    if skipped:
        note = f"Sheets of {source} that were not read: {listed(skipped)}."
        parts.append(RawCorpus(receipt=Receipt(findings=(note,))))
    return merge_parts(parts)


def _likeliest(strays: Sequence[NotRecognised]) -> NotRecognised:
    """The reason for skipping the file that was most likely meant as the data."""
    suffixes = (
        ".csv",
        ".tsv",
        ".xml",
        ".xlsx",
        ".json",
        ".jsonl",
        ".parquet",
        ".gz",
        ".conll",
        ".zip",
    )
    return max(strays, key=lambda error: str(error.source).lower().endswith(suffixes))


def _stray_notes(strays: Sequence[NotRecognised]) -> list[str]:
    names = defaultdict(list)
    for error in strays:
        names[error.cause].append(str(error.source))
    return [f"Skipped {listed(files, most=5)}. {cause}" for cause, files in names.items()]
