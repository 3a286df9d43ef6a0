"""One project: a folder with a database, copies of the sources and a cache."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.spam.rules import DEFAULT_STRICTNESS, Strictness
from cmpa_core.api.fitting import fit
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.project import community_names
from cmpa_core.project.alerts import last_alerted, mark_alerted
from cmpa_core.project.journal import Journal
from cmpa_core.project.learned_controls import LEARN, Lessons, lessons_of, with_learned_controls
from cmpa_core.project.sources.import_history import ImportRecord, list_imports, undo_last
from cmpa_core.project.sources.originals import COMPANIONS, Given, Originals, chosen_in
from cmpa_core.project.sources.provenance import is_source
from cmpa_core.project.sources.store import Confirm, SourceStore
from cmpa_core.project.storage.database import DATABASE
from cmpa_core.project.storage.snapshots import Fits
from cmpa_core.project.switches import FILL_FROM, MACHINES_VOTE, filling_machine, ruled_settings
from cmpa_core.review.changes import Changes
from cmpa_core.review.curation import Curation
from cmpa_core.review.filling import check_can_fill
from cmpa_core.review.snapshots import Snapshot


class Project:
    """A stored corpus with people's decisions on it. Get one from a `Workspace`.

    The object stays up to date with its folder, even when another process adds an export.

    Args:
        folder: The project's folder.

    Attributes:
        folder: The project's folder.
        journal: Its `Journal`, which records verdicts and rulings.

    Raises:
        InputError: If the folder holds no project that can be read.

    Examples:
        >>> from pathlib import Path
        >>> import cmpa_core as cmpa
        >>> header = "markable,annotator,label"
        >>> _ = Path("monday.csv").write_text(f"{header}\\n1,ann,cat\\n1,bob,cat\\n2,ann,dog")
        >>> _ = Path("tuesday.csv").write_text(f"{header}\\n2,bob,dog\\n2,eve,dog")
        >>> project = cmpa.Workspace("projects").create("pets", "monday.csv")
        >>> project.update("tuesday.csv").new_annotators["annotator"].tolist()
        ['eve']
        >>> verdict = cmpa.Verdict(document="", markable="2", kind="choose", labels=["cat"])
        >>> entry = project.journal.record(verdict)
        >>> project.curation().labels["source"].tolist()
        ['model', 'person']
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._source_store = SourceStore(folder)
        self._source_store.database.check()
        self.journal = Journal(folder / DATABASE, self.corpus)
        self._fits = Fits(self._source_store.database)
        self._analysis: Analysis | None = None

    def __repr__(self) -> str:
        return f"Project({self.name!r})"

    @property
    def name(self) -> str:
        """The project's name in its workspace, which is the name of its folder."""
        return self.folder.name

    @property
    def stamp(self) -> str:
        """An id that changes with the source files or their reading options, not with verdicts."""
        return self._source_store.lineage()[-1].stamp

    def corpus(self, progress: Progress = silent) -> Corpus:
        """Read the project's corpus, from the cache where possible.

        Args:
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Returns:
            The judgments of every export that was added and not undone.

        Raises:
            InputError: If the project's copies of its sources cannot be read.
        """
        return self._source_store.corpus(progress)[1]

    def learn_from_decisions(self, on: bool = True) -> None:
        """Choose whether this project's fits take verdicts as known answers. The choice is stored.

        Args:
            on: True to learn from verdicts, False to stop.
        """
        self.journal.remember(LEARN, bool(on))

    def let_machines_vote(self, on: bool = True) -> None:
        """Choose whether machines have a say in this project's labels. The choice is stored.

        Args:
            on: True to let them vote, False to stop.
        """
        self.journal.remember(MACHINES_VOTE, bool(on))

    def fill_from(self, machine: str | None) -> None:
        """Choose the machine whose labels exports take where no person judged. It is stored.

        Args:
            machine: Its name, or None to leave those markables without a label.

        Raises:
            InputError: If there is no such machine, or people checked too few of its labels.
        """
        if machine is not None:
            check_can_fill(self.fit(), machine)
        self.journal.remember(FILL_FROM, machine)

    def fit(
        self,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        _lessons: Lessons | None = None,  # lets the dashboard postpone a refit during a review
    ) -> Analysis:
        """Fit the project's corpus, or take the fit from the cache.

        Unlike `cmpa_core.fit`, it follows the project's stored choices on leaving out confirmed
        spammers and on learning from verdicts, and communities keep their names and colours.

        Args:
            settings: How to fit; by default, `Settings()`.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Returns:
            The fit. For its labels with verdicts applied, use `curation`.

        Raises:
            InputError: If the corpus cannot be read, or no annotation is left to fit.
        """
        lessons = lessons_of(self.journal) if _lessons is None else _lessons
        return self._fit(settings, lessons, progress)[1]

    def curation(self, settings: Settings | None = None, progress: Progress = silent) -> Curation:
        """Fit the project, and apply people's decisions.

        Args:
            settings: How to fit; by default, `Settings()`.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Returns:
            The fit with the verdicts and rulings that are in force now.

        Raises:
            InputError: As for `fit`.
        """
        journal = self.journal
        analysis = self.fit(settings, progress)
        is_input = self._source_test(analysis.corpus)
        return Curation(
            analysis,
            journal.verdicts(),
            journal.rulings(),
            is_input,
            journal.set_aside(),
            filling_machine(analysis, journal),
        )

    def update(
        self,
        *inputs: Given,
        replace: bool = False,
        settings: Settings | None = None,
        strictness: Strictness = DEFAULT_STRICTNESS,
        progress: Progress = silent,
        confirm: Confirm | None = None,
        alert: bool = False,
        **reading: Any,
    ) -> Changes:
        """Add a newer export, fit, and say what has changed since the last fit.

        Args:
            *inputs: Paths that hold everything so far, or only the new judgments. With none, it
                only fits, after adding any `machines`.
            replace: Drop the judgments that the inputs do not hold. Verdicts stay; if the inputs
                are of another task, they are set aside until the import is undone.
            settings: How to fit; by default, `Settings()`.
            strictness: The strictness at which flags are compared.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            confirm: Called with a preview if the export may belong to another task or would drop
                judgments; it returns True to go on. Without it the export is added, and the result
                lists the `doubts`.
            alert: Make `new_flags` list every flag that has not been passed to `mark_alerted`, even
                one that an earlier fit already had.
            **reading: Keywords of `load`, where they differ from those of the last export.

        Returns:
            The new fit, with the annotators, flags and labels that are new in it.

        Raises:
            InputError: If the export cannot be used, or `confirm` declines it. It is then not
                added.
        """
        source_store = self._source_store
        with source_store.locked(progress):
            of_machines = not inputs and chosen_in(reading) == {"machines"}
            is_export = (inputs or reading) and not of_machines
            originals = source_store.describe(inputs, reading) if is_export else None
            ruled = ruled_settings(settings or Settings(), self.journal)
            lessons = lessons_of(self.journal)
            before = source_store.lineage()[-1].id
            earlier = self._fits.last(before, ruled, lessons)
            if originals and (earlier is None or not earlier.same):
                # The corpus may be impossible to fit until this export is added.
                with suppress(InputError):
                    taken, _ = self._fit(ruled, lessons, progress)
                    earlier = self._fits.last(taken, ruled, lessons)
            alerted = self._alerted(before, ruled, lessons, strictness) if alert else None
            if originals:
                (source_store.replace if replace else source_store.add)(
                    originals, progress, confirm
                )
            if of_machines:
                given = Originals([], reading, self.folder.parent)
                source_store.revise(given, {"machines"}, progress)
            taken, analysis = self._fit(ruled, lessons, progress)
            self._snapshot(taken, lessons, analysis)
            return self._beside(taken, analysis, earlier, strictness, alerted)

    def mark_alerted(self, changes: Changes) -> None:
        """Record that someone has been told of these flags, so that they no longer count as new.

        Args:
            changes: The result of `update(alert=True)`.
        """
        mark_alerted(self.journal, changes)

    def changes(
        self,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        strictness: Strictness = DEFAULT_STRICTNESS,
    ) -> Changes:
        """Compare the present fit with the last one made before the newest export.

        Args:
            settings: How to fit; by default, `Settings()`.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            strictness: The strictness at which flags are compared.

        Returns:
            The annotators, flags and labels that are new.

        Raises:
            InputError: As for `fit`.
        """
        lessons = lessons_of(self.journal)
        taken, analysis = self._fit(settings, lessons, progress)
        earlier = self._fits.last(taken - 1, analysis.settings, lessons)
        return self._beside(taken, analysis, earlier, strictness)

    def attachments(self) -> dict[str, str]:
        """List the files that were attached to the judgments.

        Returns:
            The file's name under "gold", "texts", "controls", "annotators" or "machines", for each
                that it has.
        """
        return {
            key: each.name for key, each in self._source_store.last_manifest().companions.items()
        }

    def attach(
        self,
        *,
        gold: Given | None = None,
        texts: Given | None = None,
        controls: Given | None = None,
        annotators: Given | None = None,
        machines: Given | Sequence[Given] | None = None,
        progress: Progress = silent,
    ) -> None:
        """Add gold, texts, controls or annotator facts. Each replaces an earlier file of its kind.

        Args:
            gold: A file of right answers to score the fits by, as for `load`.
            texts: A file with the text of each markable.
            controls: A file of right answers that fits take as true.
            annotators: A file of facts about annotators, such as team or age.
            machines: Files of machines' labels. They are added to earlier ones, and where a machine
                labels an item again, the newer label counts.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Raises:
            InputError: If a file cannot be used.
        """
        files = {"gold": gold, "texts": texts, "controls": controls, "annotators": annotators}
        given = files | {"machines": machines or None}
        self._revise(given, chosen_in(given), progress)

    def marked_machines(self) -> list[str]:
        """List the annotators who are marked as machines.

        Returns:
            Their ids, sorted. Machines from files of their own are not among them.
        """
        return self._source_store.last_manifest().marked

    def mark_machine(self, annotator: str, on: bool = True, progress: Progress = silent) -> None:
        """Mark an annotator as a machine, or as a person again. It is listed among the imports.

        Args:
            annotator: The id in the files of judgments.
            on: True for a machine, False for a person.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Raises:
            InputError: If the corpus has no such annotator, or no person would be left.
        """
        with self._source_store.locked(progress):
            marked = {*self.marked_machines()}
            if annotator not in {*marked, *self.corpus().judgments["annotator"].cat.categories}:
                cause = f"The judgments have no annotator {annotator!r}."
                raise InputError(cause, "Check the id.")
            names = marked | {annotator} if on else marked - {annotator}
            self._source_store.mark_machines(names, progress)

    def detach(self, kind: str, progress: Progress = silent) -> None:
        """Remove an attached file. Gold, texts or controls inside the files of judgments stay.

        Args:
            kind: "gold", "texts", "controls", "annotators", or "machines" for all of their files.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Raises:
            InputError: If the kind is none of these.
        """
        if kind not in COMPANIONS:
            raise InputError(
                f"{kind!r} cannot be removed.", f"Choose from: {', '.join(COMPANIONS)}."
            )
        self._revise({}, {kind}, progress)

    def was_read_from(self, file: Path) -> bool:
        """Check whether writing to a file would overwrite one of the project's inputs.

        Args:
            file: A file that exists.

        Returns:
            Whether the project was read from it, even if it has been edited since.
        """
        return self._source_test(self.corpus())(file)

    def imports(self) -> list[ImportRecord]:
        """List each change of the source files that was not undone.

        Returns:
            A record of each, the oldest first, with its `time`, `action`, `files` and `stamp`, and
                the counts of `markables`, `annotators` and `judgments` after it.
        """
        return list_imports(self._source_store)

    def undo_import(self, expected: str | None = None, progress: Progress = silent) -> ImportRecord:
        """Go back to the corpus as it was before the last import. Verdicts stay.

        Args:
            expected: The `stamp` of the import to undo, as a guard against undoing a newer one.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Returns:
            The import that was undone.

        Raises:
            InputError: If only the first import is left, or the last is not the `expected` one.
        """
        return undo_last(self._source_store, expected, progress)

    def rename_community(self, community: int, name: str, settings: Settings | None = None) -> None:
        """Give a community a name of your own, which later fits keep.

        Args:
            community: Its number in `fit(settings).communities`.
            name: The new name, or "" to go back to the model's.
            settings: The settings of the fit that the number refers to.

        Raises:
            InputError: If the fit has no such community, or the name cannot be used.
        """
        community_names.rename(self.fit(settings), self.journal, {community: name})

    def _revise(self, files: dict[str, Any], keys: set[str], progress: Progress) -> None:
        with self._source_store.locked(progress):
            self._source_store.revise(Originals([], files, self.folder.parent), keys, progress)

    def _source_test(self, corpus: Corpus) -> Callable[[Path], bool]:
        return partial(is_source, self.folder, [each.name for each in corpus.receipt.sources])

    def _fit(
        self, settings: Settings | None, lessons: Lessons, progress: Progress
    ) -> tuple[int, Analysis]:
        """The id of the newest import, and its fit."""
        settings = ruled_settings(settings or Settings(), self.journal)
        taken, corpus = self._source_store.corpus(progress)
        corpus = with_learned_controls(corpus, lessons)
        analysis, cache = self._analysis, self._source_store.cache
        if analysis is None or analysis.corpus is not corpus or analysis.settings != settings:
            key = [taken.stamp, asdict(settings), lessons]
            analysis = cache.get(Analysis, key, [corpus])
            if analysis is None:
                analysis = fit(corpus, settings, progress=progress)
                cache.put(analysis, key, [corpus])
            self._analysis = analysis
        analysis = community_names.named(analysis, self.journal)
        with suppress(InputError):  # a project that cannot be written can still be looked at
            if not self._fits.has(taken.id, settings, lessons):
                self._snapshot(taken.id, lessons, analysis)
        return taken.id, analysis

    def _snapshot(self, taken: int, lessons: Lessons, analysis: Analysis) -> None:
        snapshot = Snapshot.of(analysis, self.journal.rulings())
        self._fits.put(taken, analysis.settings, lessons, snapshot)

    def _alerted(
        self, taken: int, settings: Settings, lessons: Lessons, strictness: Strictness
    ) -> Snapshot:
        """The flags that need no alert.

        Before the first alert, these are the flags from before any newer export.
        """
        return (
            last_alerted(self.journal, settings, strictness)
            or self._fits.oldest(max(taken - 1, 1), settings, lessons)
            or Snapshot.empty()
        )

    def _beside(
        self,
        taken: int,
        analysis: Analysis,
        earlier: Snapshot | None,
        strictness: Strictness,
        alerted: Snapshot | None = None,
    ) -> Changes:
        unruled = self._fits.made_like(earlier, taken) if earlier and not earlier.same else None
        start = self._source_store.lineage()[0]
        return Changes(
            analysis,
            earlier,
            self.journal.verdicts(),
            self.journal.rulings(),
            strictness,
            unruled=unruled,
            alerted=alerted,
            dropped=start.dropped if earlier and earlier.time <= start.time else 0,
            doubts=self._source_store.doubts(),
            project=shlex.join([self.name, "--workspace", str(self.folder.parent)]),
        )
