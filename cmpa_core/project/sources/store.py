"""A project's corpus: reading it from the stored copies of its sources, and importing more."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO, Any

import pandas as pd

from cmpa_core.api.questions import corpus_of
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.corpus.build import refuse_foreign_gold
from cmpa_core.corpus.doubts import MergePreview, count_dropped
from cmpa_core.corpus.extending import Extension
from cmpa_core.corpus.receipt import Receipt
from cmpa_core.corpus.row_numbers import moved_rows, numbered_sheets
from cmpa_core.project.journal import Journal, setting_aside
from cmpa_core.project.sources import imports
from cmpa_core.project.sources.copies import Opener, keep_copies, read_corpus, set_aside
from cmpa_core.project.sources.imports import Import, Mode
from cmpa_core.project.sources.locking import locked
from cmpa_core.project.sources.manifest import MARKED, Manifest
from cmpa_core.project.sources.originals import Given, Originals, chosen_in, describe
from cmpa_core.project.sources.tasks import task_of
from cmpa_core.project.storage.atomic import explaining
from cmpa_core.project.storage.cache import Cache
from cmpa_core.project.storage.database import DATABASE, Database

Confirm = Callable[[MergePreview], bool]
"""Says whether an export should go in despite the preview's doubts."""

_HOW_READ = {
    "columns": "columns",
    "missing": "marks for no answer",
    "annotator_from_file": "annotators",
}
_DOUBTS = "doubts about the last import"  # their key in a journal


class SourceStore:
    """The sources in a project's folder. Whatever changes them must be inside `locked`."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.database = Database(folder / DATABASE, create=create)
        self.cache = Cache(folder / "cache")
        self.folder = folder
        self._copies = folder / "sources"
        self._held: tuple[str, Corpus] | None = None

    def lineage(self) -> list[Import]:
        return imports.lineage(self.database)

    def corpus(self, progress: Progress) -> tuple[Import, Corpus]:
        """The newest import and the corpus after it, parsed only if the cache does not have it."""
        lineage, held = self.lineage(), self._held
        stamp = lineage[-1].stamp
        if held is None or held[0] != stamp:
            corpus = self.cache.get(Corpus, stamp)
            if corpus is None:
                corpus = self._read(imports.manifests_to_read(self.database, lineage), progress)
                self.cache.put(corpus, stamp)
            held = self._held = stamp, corpus
        return lineage[-1], held[1]

    def locked(self, progress: Progress = silent) -> AbstractContextManager[None]:
        return locked(self.folder, progress)

    def last_manifest(self) -> Manifest:
        """The manifest of the last import, which holds the project's current options and
        companions."""
        return imports.manifest_of(self.database, self.lineage()[-1])

    def describe(self, inputs: Sequence[Given], reading: Mapping[str, Any]) -> Originals:
        """A newer export, read as the last one was wherever `reading` does not say otherwise."""
        return self.complete(describe(inputs, reading, self.folder.parent), chosen_in(reading))

    def complete(self, given: Originals, chosen: Collection[str]) -> Originals:
        """`given`, with the project's options and companions for the keywords not `chosen`."""
        last, own = self.last_manifest(), given.manifest
        options = {key: value for key, value in last.options.items() if key not in chosen}
        whole = Manifest(own.inputs, own.companions_after(last), options | own.options)
        return given.within(whole.marking([*last.marked, *own.marked]), self._copies)

    def read_with_standing_files(
        self, inputs: Sequence[Given], reading: Mapping[str, Any], progress: Progress
    ) -> Corpus:
        """Read other files with the project's controls and machines, and change nothing."""
        given = describe(inputs, reading, self.folder.parent)
        own, last = given.manifest, self.last_manifest()
        kept = last.without(last.companions.keys() - {"controls", "machines"})
        whole = Manifest(own.inputs, own.companions_after(kept), own.options)
        whole = whole.marking([*last.marked, *own.marked])
        return read_corpus(whole, given.within(whole, self._copies).open, progress)

    def open_copy(self, digest: str) -> IO[bytes]:
        return (self._copies / digest).open("rb")

    def sole_manifest(self) -> Manifest | None:
        """The export that makes up the corpus; None if it was built up from several."""
        *earlier, last = imports.to_read(self.lineage())
        return None if earlier else imports.manifest_of(self.database, last)

    def shows(self, originals: Originals) -> bool:
        """Whether the corpus was read from exactly these sources."""
        manifest = self.sole_manifest()
        return manifest is not None and manifest.reads_like(originals.manifest)

    def repair_copies(self, originals: Originals, taken: Import) -> None:
        """For sources that were imported before: repair any damaged copy, and record their current
        path."""
        if taken in imports.to_read(self.lineage()):
            with explaining("The project cannot be written", self.folder.name):
                keep_copies(originals.manifest, originals.open, self._copies)
                imports.add_origin(self.database, taken, originals.origin)

    def replace(
        self, originals: Originals, progress: Progress, confirm: Confirm | None = None
    ) -> None:
        """Make these the only sources."""
        if self.shows(originals):
            self.repair_copies(originals, self.lineage()[-1])
        else:
            self._replace(originals, progress, confirm)

    def _replace(self, originals: Originals, progress: Progress, confirm: Confirm | None) -> None:
        corpus = read_corpus(originals.manifest, originals.open, progress)
        last, sole = self.lineage()[-1], self.sole_manifest()
        restated = sole is not None and sole.content == originals.manifest.content
        task = last.task if restated else self.task_of(corpus)
        self.refuse_moving_verdicts(corpus, progress)
        dropped = self.count_dropped(corpus) or 0
        lacks = f"It lacks {dropped:,} of the corpus's {last.counts['judgments']:,} judgments."
        doubts = [lacks] * bool(dropped) + setting_aside(Journal(self.folder / DATABASE), task)
        if confirm:
            _ask(confirm, MergePreview.of(doubts, self.corpus(progress)[1], corpus))
        if restated:
            self._restate(originals, corpus)
            return
        self.take_in("replace", originals, corpus, task, dropped)
        if task != last.task and not confirm:
            self._keep_doubts(doubts)

    def task_of(self, corpus: Corpus, *, presume_same: bool = True) -> str:
        """The task that the project would be at, if `corpus` replaced its own."""
        return task_of(corpus, self.database, self._corpus_of, presume_same=presume_same)

    def count_dropped(self, corpus: Corpus) -> int | None:
        """How many of the project's judgments `corpus` lacks; None if they cannot be read."""
        try:
            return count_dropped(self.corpus(silent)[1], corpus)
        except InputError:  # replacing is how such a project is mended
            return None

    def _corpus_of(self, lineage: list[Import]) -> Corpus:
        if lineage[-1] == self.lineage()[-1]:
            return self.corpus(silent)[1]
        needed = imports.manifests_to_read(self.database, lineage)
        return self.cache.get(Corpus, lineage[-1].stamp) or self._read(needed, silent)

    def revise(self, given: Originals, keys: Collection[str], progress: Progress) -> None:
        """Replace the named companions (gold, texts, controls) with those of `given`, removing any
        that it lacks."""
        earlier = imports.manifests_to_read(self.database, self.lineage())
        last, new = earlier[-1], given.manifest
        if "machines" in new.companions:
            joined = {"machines": new.companions_after(last)["machines"]}
            new = Manifest([], new.companions | joined, {})
        if not (keys := [key for key in keys if new.files_of(key) != last.files_of(key)]):
            return
        companions = {key: new.companions[key] for key in keys if key in new.companions}
        manifest = Manifest(
            last.inputs, last.without(keys).companions | companions, last.options, sorted(keys)
        )
        originals = given.within(manifest, self._copies)

        def opener(digest: str) -> IO[bytes]:
            return (originals.open if digest in manifest.digests else self.open_copy)(digest)

        needed = imports.followed_by(earlier, manifest)
        corpus = self._read(needed, progress, opener)
        if "gold" in keys:
            refuse_foreign_gold(corpus)
        self._restate(originals, corpus)

    def mark_machines(self, names: Collection[str], progress: Progress) -> None:
        """Read every export again, with exactly these annotators marked as machines."""
        earlier = imports.manifests_to_read(self.database, self.lineage())
        last = earlier[-1]
        if set(names) == set(last.marked):
            return
        manifest = Manifest(last.inputs, last.companions, last.options, [MARKED]).marking(names)
        corpus = self._read(imports.followed_by(earlier, manifest), progress)
        nothing = Originals([], {}, self.folder.parent)
        self._restate(nothing.within(manifest, self._copies), corpus)

    def _restate(self, originals: Originals, corpus: Corpus) -> None:
        """Record the same judgments with new reading options.

        Their paths still identify this project.
        """
        lineage = self.lineage()
        if len(lineage) > 1:
            self.take_in("cumulative" if self.sole_manifest() else "add", originals, corpus)
            return
        self.take_in("replace", originals, corpus)
        for origin in lineage[0].origins:
            imports.add_origin(self.database, self.lineage()[-1], origin)

    def add(self, originals: Originals, progress: Progress, confirm: Confirm | None = None) -> None:
        """Add what these sources have that the corpus lacks."""
        manifest = originals.manifest
        self.mark_machines(manifest.marked, progress)
        for taken in reversed(self.lineage()):
            if taken.content == manifest.content:
                before = imports.manifest_of(self.database, taken)
                if before.marking(manifest.marked).reads_like(manifest):
                    self.repair_copies(originals, taken)
                    return
                if changed := [
                    words
                    for key, words in _HOW_READ.items()
                    if before.options.get(key) != manifest.options.get(key)
                ]:
                    cause = f"The project already has these files, read with other {changed[0]}."
                    raise InputError(cause, "To read them this way, let them replace the corpus.")
                break
        last, earlier = self.corpus(progress)
        extension = Extension(earlier)
        corpus = read_corpus(manifest, originals.open, progress, extension.build, earlier.receipt)
        if extension.refusal:
            raise extension.refusal
        self.refuse_moving_verdicts(corpus, progress)
        # Controls and facts for what has not arrived yet change nothing now, but must be stored.
        standing = imports.manifest_of(self.database, last).standing_files
        if not extension.news and standing == manifest.standing_files:
            imports.add_origin(self.database, last, originals.origin)
        else:
            doubts = extension.doubts()
            if confirm:
                _ask(confirm, MergePreview.of(doubts, earlier, corpus))
            self.take_in("cumulative" if extension.cumulative else "add", originals, corpus)
            if doubts and not confirm:
                self._keep_doubts(doubts)

    def _keep_doubts(self, doubts: list[str]) -> None:
        Journal(self.folder / DATABASE).remember(_DOUBTS, {self.lineage()[-1].stamp: doubts})

    def doubts(self) -> tuple[str, ...]:
        """The doubts about the last import, if it was made without asking anyone to confirm."""
        stored = Journal(self.folder / DATABASE).recall(_DOUBTS, {})
        return tuple(stored.get(self.lineage()[-1].stamp, ()))

    def take_in(
        self,
        mode: Mode,
        originals: Originals,
        corpus: Corpus,
        task: str | None = None,
        dropped: int = 0,
    ) -> None:
        """Record `originals`, with which the project's corpus is `corpus`. See `Import`."""
        keep_copies(originals.manifest, originals.open, self._copies)
        manifest, origin = originals.manifest, originals.origin
        stamp = imports.add_import(
            self.database, mode, manifest, corpus, origin, task, dropped
        ).stamp
        self.cache.put(corpus, stamp)
        self._held = stamp, corpus
        if mode == "cumulative":  # or a year of nightly exports would be kept 365 times over
            self._discard_spare_copies()

    def drop_last(self, progress: Progress) -> None:
        """Go back to the corpus before the last import, whose files are put in `undone`."""
        last = self.lineage()[-1]
        if last.id == 1:
            cause = "The project has only the import that started it."
            raise InputError(cause, "To be rid of that, delete the project.")
        before = imports.lineage(self.database, last.id - 1)
        needed = imports.manifests_to_read(self.database, before)
        if not all((self._copies / each).is_file() for one in needed for each in one.digests):
            cause = "The files from before the last import are no longer kept."
            raise InputError(cause, "To go back, let an older export replace the corpus.")
        # Read the earlier corpus first, so that the import is kept if that fails.
        corpus = self.cache.get(Corpus, before[-1].stamp) or self._read(needed, progress)
        brought = imports.manifest_of(self.database, last).everything()
        files = [each for each in brought if each not in needed[-1].everything()]
        set_aside(files, self.open_copy, self.folder / "undone" / re.sub(r"\W", "-", last.time))
        imports.remove_import(self.database, last)
        self.cache.put(corpus, before[-1].stamp)
        self._discard_spare_copies()

    def _discard_spare_copies(self) -> None:
        """Delete stored copies, except those needed for the corpus or for undoing the last
        import."""
        needed = imports.needed_copies(self.database)
        if (last := self.lineage()[-1].id) > 1:
            needed |= imports.needed_copies(self.database, last - 1)
        for copy in self._copies.glob("[!.]*"):
            if copy.name not in needed and re.fullmatch("[0-9a-f]{64}", copy.name):
                with suppress(OSError):
                    copy.unlink()

    def refuse_moving_verdicts(self, corpus: Corpus, progress: Progress) -> None:
        """Refuse an export that would move a verdict to another item.

        In a sheet without ids, verdicts refer to row numbers.
        """
        if not numbered_sheets(corpus.receipt):
            return
        verdicts = Journal(self.folder / DATABASE).verdicts()
        rows = [(each.document, each.markable) for each in verdicts]
        keys = pd.DataFrame(rows, columns=["document", "markable"], dtype="str")
        if rows and len(moved := moved_rows(self.corpus(progress)[1], corpus, keys)):
            raise InputError(
                f"Its items have no ids, and row {moved['markable'].iloc[0]}, on which there is a "
                "decision, may now be another item.",
                "Add the sheet as a newer export, which matches rows by their text. Or keep the "
                "earlier order, undo that decision, or start another project.",
            )

    def _read(
        self, needed: Sequence[Manifest], progress: Progress, opener: Opener | None = None
    ) -> Corpus:
        def read(
            place: int, build: Callable[[RawCorpus], Corpus], earlier: Receipt | None
        ) -> Corpus:
            def tell(stage: str, share: float) -> None:
                progress(stage, (place + share) / len(needed))

            return read_corpus(
                needed[place], opener or self.open_copy, tell, build, earlier, stored=True
            )

        corpus = read(0, corpus_of, None)
        for place in range(1, len(needed)):
            corpus = read(place, Extension(corpus).build, corpus.receipt)
        return corpus


def _ask(confirm: Confirm, preview: MergePreview) -> None:
    if preview.doubts and not confirm(preview):
        raise InputError(" ".join(preview.doubts), "The project has not been changed.")
