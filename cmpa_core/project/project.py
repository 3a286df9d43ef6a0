"""One project, as the library's users see it."""

import shlex
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from copy import copy
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.spam.rules import DEFAULT_STRICTNESS, Strictness
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.stacking import question_in
from cmpa_core.project import community_names, importing, imports, switches
from cmpa_core.project.answers import Answer, record_answer
from cmpa_core.project.audits import recalibrated
from cmpa_core.project.curating import cached_fit, curated
from cmpa_core.project.database import LOCAL_ADMIN, Person, Role
from cmpa_core.project.fits import Fits
from cmpa_core.project.importing import Confirm
from cmpa_core.project.imports import ImportRecord
from cmpa_core.project.markables import Markables
from cmpa_core.project.sources import ATTACHED, Given, describe, refuse_paths
from cmpa_core.project.store import Store
from cmpa_core.project.switches import Lessons, lessons_of, ruled_settings
from cmpa_core.readers.plain_table import TableGiven
from cmpa_core.review import audit_sheet
from cmpa_core.review.audit import USUAL_SIZE, AuditResult, score_audit
from cmpa_core.review.changes import Changes
from cmpa_core.review.curation import Curation
from cmpa_core.review.filling import check_can_fill
from cmpa_core.review.question_changes import QuestionChanges, narrowed_changes
from cmpa_core.review.snapshots import Snapshot


class Project:
    """A stored corpus with people's decisions on it. Get one from a `Workspace`.

    The object stays up to date with its folder, even when another process adds an export.

    Args:
        folder: The project's folder.
        person: Who has signed in. Each write is stored under their name, and is refused unless
            their role covers it. By default, whoever works on this machine, who is an admin.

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

    def __init__(self, folder: Path, person: str = LOCAL_ADMIN) -> None:
        self.folder = folder
        self.store = Store(folder, person)
        self.store.database.check()
        self.journal = self.store.journal
        self._fits = Fits(self.store.database)
        self._question = ""

    def __repr__(self) -> str:
        return f"Project({self.name!r})"

    @property
    def name(self) -> str:
        """The project's name in its workspace, which is the name of its folder."""
        return self.folder.name

    @property
    def stamp(self) -> str:
        """An id that changes with each import and each answer, but not with verdicts."""
        return self.store.stamp(self.store.last())

    @property
    def markables(self) -> Markables:
        """Lets an admin add, correct and hide the markables of its texts."""
        return Markables(self.store.database, self.store.corpus, self.store.locked)

    def acting_as(self, person: str) -> Self:
        """The whole project in another person's name. It shares the corpus and fit in memory.

        Args:
            person: Who has signed in.

        Returns:
            A project whose writes are theirs, and need their role.
        """
        theirs = copy(self)
        theirs.store = Store(self.folder, person)
        theirs.store.memory = self.store.memory
        theirs.journal, theirs._fits = theirs.store.journal, Fits(theirs.store.database)
        theirs._question = ""
        return theirs

    def only(self, question: str) -> Self:
        """Narrow the project to one of its questions.

        Args:
            question: The question's name.

        Returns:
            The same project, whose corpus, fits, verdicts, audits and changes are that question's.
                Imports still change all of it.

        Raises:
            InputError: If there is no such question.
        """
        whole = self.store.corpus()
        if question_in(whole, question) is whole:
            return self
        narrowed = copy(self)
        narrowed._question, narrowed.journal = question, self.journal.only(question)
        return narrowed

    def correct_follow_ups(self, *follow_ups: str, progress: Progress = silent) -> None:
        """Say when some questions are asked. It is listed among the imports.

        Args:
            *follow_ups: As for `load`, such as "target=abusive:yes", or "target=" for always.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Raises:
            InputError: If one names an unknown question or answer, or leaves a question no answer.
        """
        with self.store.locked(progress):
            importing.correct_follow_ups(self.store, follow_ups, progress)

    def corpus(self, progress: Progress = silent) -> Corpus:
        """Open the project's corpus from its stored judgments. No source file is read.

        Args:
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Returns:
            The judgments of every export that was added and not undone, and the answers given.

        Raises:
            InputError: If the stored judgments are damaged.
        """
        whole = self.store.corpus(progress)
        return question_in(whole, self._question) if self._question else whole

    def learn_from_decisions(self, on: bool = True) -> None:
        """Choose whether this project's fits take verdicts as known answers. The choice is stored.

        Args:
            on: True to learn from verdicts, False to stop.
        """
        self.journal.remember(switches.LEARN, bool(on))

    def let_machines_vote(self, on: bool = True) -> None:
        """Choose whether machines have a say in this project's labels. The choice is stored.

        Args:
            on: True to let them vote, False to stop.
        """
        self.journal.remember(switches.MACHINES_VOTE, bool(on))

    def fill_from(self, machine: str | None) -> None:
        """Choose the machine whose labels exports take where no person judged. It is stored.

        Args:
            machine: Its name, or None to leave those markables without a label.

        Raises:
            InputError: If there is no such machine, or people checked too few of its labels.
        """
        if machine is not None:
            check_can_fill(self.fit(), machine)
        self.journal.remember(switches.FILL_FROM, machine)

    def fit(
        self,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        _lessons: Lessons | None = None,  # lets the dashboard postpone a refit during a review
    ) -> Analysis:
        """Fit the project's corpus, or take the fit from the cache.

        Unlike `cmpa_core.fit`, it follows the project's stored choices on leaving out confirmed
        spammers and on learning from verdicts, and communities keep their names and colours. After
        an audit, its confidences are recalibrated.

        Args:
            settings: How to fit; by default, `Settings()`.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Returns:
            The fit. For its labels with verdicts applied, use `curation`.

        Raises:
            InputError: If the corpus cannot be read, or no annotation is left to fit.
        """
        lessons = lessons_of(self.journal) if _lessons is None else _lessons
        analysis = recalibrated(self._fit(settings, lessons, progress)[1], self.journal.audits)
        return analysis.only(self._question) if self._question else analysis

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
        is_input = self.store.source_test(analysis.corpus)
        unlearned = partial(self.fit, settings, _lessons=()) if lessons_of(journal) else None
        return curated(analysis, journal, is_input, unlearned)

    def draw_audit(
        self,
        size: int = USUAL_SIZE,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        new: bool = False,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Draw a random sample of the model's labels, for a person to check blind.

        It adds to the last audit unless that is stale, starting with any items left blank.

        Args:
            size: How many items to check.
            settings: How to fit; by default, `Settings()`.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            new: Start another audit, even if the last is not stale.
            seed: Makes a new audit's sample repeatable.

        Returns:
            A sheet with `markable`, `text`, an empty `label`, and `document` if there are any.

        Raises:
            InputError: If no label is left to check.
        """
        question_in(self.corpus(), "")  # an audit is of one question
        curation = self.curation(settings, progress)
        audit = self.journal.audits.draw(curation, size, new=new, seed=seed)
        return audit_sheet.blank_sheet(curation.corpus, audit.open_items(curation.corpus)[:size])

    def score_audit(
        self,
        answers: TableGiven,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        new_classes: bool = False,
    ) -> AuditResult:
        """Store the checks of a sample, and estimate how many labels are right.

        Args:
            answers: The sheet of `draw_audit` with labels filled in: a DataFrame, CSV or xlsx file.
                A label replaces an earlier check of its item, and a blank changes nothing.
            settings: The fit against which to tell whether the audit is stale.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            new_classes: Allow classes that no annotator used, which count against the labels.

        Returns:
            The result of all that audit's checks so far.

        Raises:
            InputError: If no row is a check, or a label is not possible. Nothing is stored then.
        """
        refuse_paths(self.store.database.person, answers)
        audits, corpus = self.journal.audits, question_in(self.corpus(), "")
        rows = audit_sheet.filled_rows(answers)
        filled = audit_sheet.read_checks(rows, audits.of(corpus), corpus, new_classes=new_classes)
        audits.record(filled.audit, filled.checks)
        audit = replace(filled.audit, checks={**filled.audit.checks, **filled.checks})
        result = score_audit(audit, self.fit(settings, progress))
        return replace(result, findings=(*result.findings, *filled.findings))

    def update(
        self,
        *inputs: Given,
        replace: bool = False,
        settings: Settings | None = None,
        strictness: Strictness = DEFAULT_STRICTNESS,
        progress: Progress = silent,
        confirm: Confirm | None = None,
        always_confirm: bool = False,
        alert: bool = False,
        **reading: Any,
    ) -> Changes:
        """Add a newer export, fit, and say what has changed since the last fit.

        Args:
            *inputs: Paths that hold everything so far, or only the new judgments. With none, it
                only fits, after adding any `machines`.
            replace: Drop the judgments that the inputs do not hold. Verdicts stay. Inputs of
                another task are refused.
            settings: How to fit; by default, `Settings()`.
            strictness: The strictness at which flags are compared.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.
            confirm: Called with a preview if the export may belong to another task or would drop
                judgments; it returns True to go on. Without it, an export that contradicts the
                project is refused; another is added, and the result lists the `doubts`.
            always_confirm: Call `confirm` for every export that would change the project.
            alert: Make `new_flags` list every flag that has not been passed to `mark_alerted`, even
                one that an earlier fit already had.
            **reading: Keywords of `load`, where they differ from those of the last export.

        Returns:
            The new fit, with the annotators, flags and labels that are new in it.

        Raises:
            InputError: If the export cannot be used, or `confirm` declines it. It is then not
                added.
        """
        store = self.store
        with store.locked(progress):
            given = describe(inputs, reading, self.folder.parent, store.database.person)
            if not inputs and given.said.keys() - {"machines", "follow_ups"}:
                raise InputError("There is nothing to load.", "Name a file, a folder or a zip.")
            ruled = ruled_settings(settings or Settings(), self.journal)
            lessons = lessons_of(self.journal)
            before = store.last().id
            earlier = self._fits.last(before, ruled, lessons)
            if inputs and (earlier is None or not earlier.same):
                with suppress(InputError):  # it may be impossible to fit without this export
                    self._fit(ruled, lessons, progress)
                    earlier = self._fits.last(before, ruled, lessons)
            alerted = self._alerted(before, ruled, lessons, strictness) if alert else None
            if inputs:
                take_in = importing.replace_with if replace else importing.add
                asking = confirm if always_confirm else importing.where_in_doubt(confirm)
                take_in(store, given.after(store.originals()), progress, asking)
            elif given.attached:
                importing.attach(store, given, {"machines"}, progress)
            if not inputs and given.options.follow_ups:
                importing.correct_follow_ups(store, given.options.follow_ups, progress)
            taken, analysis = self._fit(ruled, lessons, progress, afresh=True)
            return self._beside(taken, analysis, earlier, strictness, alerted)

    def mark_alerted(self, changes: Changes) -> None:
        """Record that someone has been told of these flags, so that they no longer count as new.

        Args:
            changes: The result of `update(alert=True)`.
        """
        switches.mark_alerted(self.journal, changes)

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
        export = imports.last_export(self.store.database).id
        earlier = self._fits.last(export - 1, analysis.settings, lessons)
        return self._beside(taken, analysis, earlier, strictness)

    def attachments(self) -> dict[str, str]:
        """List the files that were attached to the judgments.

        Returns:
            The file's name under "gold", "texts", "controls", "annotators" or "machines", for each
                that it has.
        """
        attached = self.store.originals().attached.items()
        return {role: ", ".join(each.name for each in files) for role, files in attached}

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
        self._attach(given, {role for role, file in given.items() if file is not None}, progress)

    def marked_machines(self) -> list[str]:
        """List the annotators who are marked as machines.

        Returns:
            Their ids, sorted. Machines from files of their own are not among them.
        """
        return list(self.store.originals().options.mark_machines)

    def mark_machine(self, annotator: str, on: bool = True, progress: Progress = silent) -> None:
        """Mark an annotator as a machine, or as a person again. It is listed among the imports.

        Args:
            annotator: The id in the files of judgments.
            on: True for a machine, False for a person.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Raises:
            InputError: If the corpus has no such annotator, or no person would be left.
        """
        with self.store.locked(progress):
            marked = {*self.marked_machines()}
            if annotator not in {
                *marked,
                *self.store.corpus().judgments["annotator"].cat.categories,
            }:
                cause = f"The judgments have no annotator {annotator!r}."
                raise InputError(cause, "Check the id.")
            names = marked | {annotator} if on else marked - {annotator}
            importing.mark_machines(self.store, names, progress)

    def detach(self, kind: str, progress: Progress = silent) -> None:
        """Remove an attached file. Gold, texts or controls inside the files of judgments stay.

        Args:
            kind: "gold", "texts", "controls", "annotators", or "machines" for all of their files.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Raises:
            InputError: If the kind is none of these.
        """
        if kind not in ATTACHED:
            raise InputError(f"{kind!r} cannot be removed.", f"Choose from: {', '.join(ATTACHED)}.")
        self._attach({}, {kind}, progress)

    def was_read_from(self, file: Path) -> bool:
        """Check whether writing to a file would overwrite one of the project's inputs.

        Args:
            file: A file that exists.

        Returns:
            Whether the project was read from it, even if it has been edited since.
        """
        return self.store.source_test(self.corpus())(file)

    def imports(self) -> list[ImportRecord]:
        """List each change of the source files that was not undone.

        Returns:
            A record of each, the oldest first, with its `time`, `action`, `files` and `stamp`, and
                the counts of `markables`, `annotators` and `judgments` after it.
        """
        return [each.record() for each in imports.every_import(self.store.database)]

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
        with self.store.locked(progress):
            if expected is not None and expected.partition("+")[0] != self.store.last().stamp:
                cause = "That import is no longer the project's last, so nothing was undone."
                raise InputError(cause, "Look at the list of imports again.")
            return self.store.undo_last().record()

    def add_items(self, items: pd.DataFrame, progress: Progress = silent) -> None:
        """Add items that nobody need have judged yet. It is listed among the imports.

        Args:
            items: A table with the column `markable`, and perhaps `document` and `text`.
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Raises:
            InputError: If an item has no id.
        """
        with self.store.locked(progress):
            importing.add_items(self.store, items, progress)

    def answer(self, answer: Answer) -> int:
        """Store one person's answer, which is a judgment of the corpus from then on.

        Args:
            answer: What they said about which item. Repeating their last one stores nothing.

        Returns:
            The id of its entry, with which `journal.undo` takes it back.

        Raises:
            InputError: If the corpus has no such item, or the label is not possible for it.
        """
        answer = replace(answer, question=answer.question or self._question)
        return record_answer(self.store.database, self.store.corpus(), answer)

    def people(self) -> list[Person]:
        """List everyone who has a role in the project, or has written to it.

        Returns:
            The `name` and `role` of each. Annotators of imported files are not among them.
        """
        return self.store.database.people()

    def set_role(self, name: str, role: Role | None) -> None:
        """Give someone a role, or take it away. Their work stays under their name.

        Args:
            name: The person's name.
            role: "admin", "curator", "player", or None.
        """
        self.store.database.set_role(name, role)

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

    def _attach(self, files: dict[str, Any], roles: set[str], progress: Progress) -> None:
        with self.store.locked(progress):
            given = describe([], files, self.folder.parent, self.store.database.person)
            importing.attach(self.store, given, roles, progress)

    def _fit(
        self, settings: Settings | None, lessons: Lessons, progress: Progress, afresh: bool = False
    ) -> tuple[int, Analysis]:
        """The id of the last import, and its fit. `afresh` renews a snapshot that is stored."""
        settings = ruled_settings(settings or Settings(), self.journal)
        taken, stamp, corpus = self.store.latest(progress)
        corpus = switches.with_learned_controls(corpus, lessons)
        analysis = self.store.memory.fit
        if analysis is None or analysis.corpus is not corpus or analysis.settings != settings:
            key = [stamp, asdict(settings), lessons]
            analysis = cached_fit(self.store.cache, key, corpus, settings, progress)
            self.store.memory.fit = analysis
        analysis = community_names.named(analysis, self.journal)
        # A project that cannot be written can still be looked at.
        with nullcontext() if afresh else suppress(InputError):
            if afresh or not self._fits.has(taken.id, stamp, settings, lessons):
                snapshot = Snapshot.of(analysis, self.journal.rulings())
                self._fits.put(taken.id, stamp, settings, lessons, snapshot)
        return taken.id, analysis

    def _alerted(
        self, taken: int, settings: Settings, lessons: Lessons, strictness: Strictness
    ) -> Snapshot:
        """The flags that need no alert.

        Before the first alert, these are the flags from before any newer export.
        """
        return (
            switches.last_alerted(self.journal, settings, strictness)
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
        lineage = imports.lineage(self.store.database)
        start = lineage[0]
        changes = (QuestionChanges if analysis.parts else Changes)(
            analysis,
            earlier,
            self.store.journal.verdicts(),
            self.journal.rulings(),
            strictness,
            unruled=unruled,
            alerted=alerted,
            dropped=start.account.dropped if earlier and earlier.time <= start.time else 0,
            findings=tuple(imports.last_export(self.store.database).account.doubts),
            project=shlex.join([self.name, "--workspace", str(self.folder.parent)]),
        )
        return narrowed_changes(changes, self._question) if self._question else changes
