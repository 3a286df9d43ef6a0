"""A project's folder: its corpus from the stored rows, and storing or undoing an import."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from threading import RLock

from cmpa_core.analysis.result import Analysis
from cmpa_core.api.questions import question_from
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import Corpus, Question, RawCorpus
from cmpa_core.corpus.extending import joined
from cmpa_core.project import imports
from cmpa_core.project.answers import answer_rows, last_answer
from cmpa_core.project.atomic import explaining
from cmpa_core.project.cache import Cache
from cmpa_core.project.contents import ANSWERS, EXPORT, Contents, Part, Rows, corpus_from
from cmpa_core.project.database import DATABASE, LOCAL_ADMIN, locked, now, person_number
from cmpa_core.project.imports import Account, Import, Mode
from cmpa_core.project.journal import Journal
from cmpa_core.project.markables import CORRECTION, correction_rows
from cmpa_core.project.migrations import opened
from cmpa_core.project.rows import rows_path, stored_rows, write_rows
from cmpa_core.project.sources import COPIES, Originals, digests_of, file_digest
from cmpa_core.readers.recipe import Recipe

# Parts that a cumulative export took the place of, and that undoing the last import does not need.
_COVERED = """rows != '' AND removed < :id AND role = 'judgments'
    AND removed IN (SELECT id FROM imports WHERE mode = 'cumulative')"""


@dataclass(eq=False)
class Memory:
    """The last corpus, with its stamp, and the last fit. Several people's stores may share it."""

    corpus: tuple[str, Corpus] | None = None
    fit: Analysis | None = None
    building: RLock = field(default_factory=RLock)


class Store:
    """The stored data of a project. Whatever changes its imports must be inside `locked`."""

    def __init__(self, folder: Path, person: str = LOCAL_ADMIN, *, create: bool = False) -> None:
        self.folder = folder
        self.database = opened(folder / DATABASE, create=create, person=person)
        self.journal = Journal(folder / DATABASE, self.corpus, person)
        self.cache = Cache(folder / "cache")
        self.memory = Memory()

    def last(self) -> Import:
        return imports.last_import(self.database)

    def stamp(self, taken: Import) -> str:
        """An id for the corpus after an import, with the answers given by now."""
        answers = last_answer(self.database)
        return f"{taken.stamp}+{answers}" if answers else taken.stamp

    def corpus(self, progress: Progress = silent) -> Corpus:
        return self.latest(progress)[2]

    def latest(self, progress: Progress = silent) -> tuple[Import, str, Corpus]:
        """The last import, the stamp, and the corpus, which is built if the cache lacks it."""
        with self.memory.building:  # or ten people would each build the same one
            last, held = self.last(), self.memory.corpus
            stamp = self.stamp(last)
            if held is None or held[0] != stamp:
                corpus = self.cache.get(Corpus, stamp)
                if corpus is None:
                    progress("Opening the stored judgments", 0)
                    corpus = self._built(last)
                    self.cache.put(corpus, stamp)
                    progress("Loaded", 1)
                held = self.memory.corpus = stamp, corpus
        return last, stamp, held[1]

    def originals(self, taken: Import | None = None) -> Originals:
        """The last export, the attached files and the options, now or after an import."""
        taken = taken or self.last()
        parts = imports.parts_after(self.database, taken.id)
        files = {each.role: each.files for each in parts if each.files}
        with self.database.reading_rows():
            options = Recipe.from_json(taken.options)
            questions = [*map(question_from, imports.questions_after(self.database, taken.id))]
        inputs, question = (
            files.pop(EXPORT, ()),
            Question.together(questions) if questions else None,
        )
        return Originals(inputs, files, options, question, copies=self.folder / COPIES)

    def contents(self, progress: Progress) -> Contents:
        last, _, corpus = self.latest(progress)
        parts = imports.parts_after(self.database, last.id)
        return Contents(self.originals(last), tuple(parts), self._rows(last, parts), corpus)

    def has_one_export(self) -> bool:
        """Whether the last export holds all the judgments that came from files."""
        parts = imports.parts_after(self.database, self.last().id)
        return sum(each.role == EXPORT for each in parts) == 1

    def was_updated(self) -> bool:
        """Whether an export has been added since the corpus was last replaced."""
        start = imports.lineage(self.database)[0].id
        return bool(imports.parts_where(self.database, f"role = '{EXPORT}' AND added > :id", start))

    def source_test(self, corpus: Corpus) -> Callable[[Path], bool]:
        """A test of whether the project was read from a file, by its content or its path's end.

        Other files in a folder that was read, such as earlier results, do not count.
        """
        used = [each.name for each in corpus.receipt.sources]

        def is_source(file: Path) -> bool:
            skipped = {
                source.ending(name)
                for source in self.originals().inputs
                for name in source.files
                if source.kind == "folder" and not any(each.startswith(name) for each in used)
            }
            digest, places = file_digest(file), (file.absolute().parts, file.resolve().parts)
            return any(
                digest == known or (ending and any(it[-len(ending) :] == ending for it in places))
                for part in imports.parts_where(self.database, "1")
                for source in part.files
                for name, known in source.files.items()
                if (ending := source.ending(name)) not in skipped
            )

        return is_source

    @contextmanager
    def locked(self, progress: Progress = silent) -> Iterator[None]:
        with locked(self.folder / DATABASE, progress):
            with self.database.transaction() as connection:
                self.database.require(connection, "admin")
            yield

    def commit(self, mode: Mode, contents: Contents, account: Account, *origins: str) -> None:
        """Store an import. Its files reach the disk before the database refers to them."""
        originals, corpus = contents.originals, contents.corpus
        originals.keep(self.folder / COPIES, originals.everything())
        parts = [
            replace(each, rows=write_rows(self.folder, each.new)) if each.new else each
            for each in contents.parts
        ]
        with self.database.writing("admin") as connection:
            query = "SELECT id, task FROM imports ORDER BY id DESC LIMIT 1"
            number, task = connection.execute(query).fetchone() or (0, 0)
            person = self.database.person
            state = originals.content, imports.counts_of(corpus), originals.options.to_json()
            taken = Import(number + 1, now(), person, task, mode, *state, account)
            questions = [each.to_dict() for each in corpus.questions]
            imports.insert(connection, taken, person_number(connection, person), parts, questions)
            found = [(taken.id, each) for each in {*origins, originals.origin} if each]
            connection.executemany("INSERT INTO origins VALUES (?, ?)", found)
        if not last_answer(self.database):  # or one may have come since the corpus was built
            self.memory.corpus = taken.stamp, corpus
            self.cache.put(corpus, taken.stamp)
        if len(exports := [each.rows for each in parts if each.role == EXPORT]) > 1:
            self.cache.put(contents.rows[EXPORT], exports)
        if mode == "cumulative":  # or a year of nightly exports would be kept 365 times over
            covered = imports.parts_where(self.database, _COVERED, taken.id)
            with self.database.writing("admin") as connection:
                connection.execute(f"UPDATE parts SET rows = '' WHERE {_COVERED}", {"id": taken.id})
            self._discard(covered)

    def seen_again(self, originals: Originals) -> None:
        """For files that it has: mend any damaged copy, and know their present path too."""
        last = self.last()
        parts = imports.parts_after(self.database, last.id)
        with explaining("The project cannot be written", self.folder.name):
            originals.keep(self.folder / COPIES, (each for part in parts for each in part.files))
        with self.database.transaction() as connection:
            origins, _ = imports.known_inputs(connection)
        if originals.origin and originals.origin not in origins:
            same = [it for it in imports.lineage(self.database) if it.content == originals.content]
            with self.database.writing("admin") as connection:
                values = (same[0] if same else last).id, originals.origin
                connection.execute("INSERT OR IGNORE INTO origins VALUES (?, ?)", values)

    def undo_last(self) -> Import:
        """Go back to the corpus before the last import, whose files are put in `undone`."""
        *earlier, last = imports.every_import(self.database)
        if not earlier:
            cause = "The project has only the import that started it."
            raise InputError(cause, "To be rid of that, delete the project.")
        if not all(each.rows for each in imports.parts_after(self.database, earlier[-1].id)):
            cause = "The judgments from before the last import are no longer kept."
            raise InputError(cause, "To go back, let an older export replace the corpus.")
        stamp = self.stamp(earlier[-1])
        corpus = self._built(earlier[-1])  # first, so that the import stays if this fails
        originals, known = self.originals(last), self.originals(earlier[-1]).everything()
        brought = [each for each in originals.everything() if each not in known]
        originals.hand_back(brought, self.folder / "undone" / re.sub(r"\W", "-", last.time))
        parts = imports.parts_where(self.database, "added = :id", last.id)
        with self.database.writing("admin") as connection:
            connection.execute("DELETE FROM imports WHERE id = ?", (last.id,))
            what = {"time": last.time, "action": last.account.action, "files": last.account.files}
            self.database.append(connection, "import undone", [], what)
        self.cache.put(corpus, stamp)
        self._discard(parts)
        return last

    def _built(self, taken: Import) -> Corpus:
        originals = self.originals(taken)
        if originals.question is None:
            raise self.database.damaged("it lists no question")
        rows = self._rows(taken, imports.parts_after(self.database, taken.id))
        return corpus_from(rows, originals.question, originals.options.mark_machines)

    def _rows(self, taken: Import, parts: Sequence[Part]) -> Rows:
        rows = {
            it.role: stored_rows(self.folder, it.rows).rows for it in parts if it.role != EXPORT
        }
        exports = [each.rows for each in parts if each.role == EXPORT]
        judged = self.cache.get(RawCorpus, exports) if len(exports) > 1 else None
        if judged is None:
            additions = (stored_rows(self.folder, name) for name in exports)
            judged = reduce(joined, additions, next(additions).rows if exports else RawCorpus())
        rows[CORRECTION] = correction_rows(self.database, taken.task)
        return rows | {EXPORT: judged, ANSWERS: answer_rows(self.database, taken.task)}

    def _discard(self, parts: Sequence[Part]) -> None:
        """Delete the rows and the copies of these parts, unless another part has them too."""
        needed = self._paths(imports.parts_where(self.database, "rows != ''"))
        for path in self._paths(parts) - needed:
            with suppress(OSError):
                path.unlink()

    def _paths(self, parts: Sequence[Part]) -> set[Path]:
        copies = {self.folder / COPIES / name for each in parts for name in digests_of(each.files)}
        return copies | {rows_path(self.folder, each.rows) for each in parts}
