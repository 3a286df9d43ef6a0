"""Opening an existing project with input files.

It keeps its reading options and its attached files.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.corpus.doubts import doubts_on_adding
from cmpa_core.corpus.overlap import find_overlap
from cmpa_core.project.journal import Journal, setting_aside
from cmpa_core.project.sources import imports
from cmpa_core.project.sources.copies import read_corpus
from cmpa_core.project.sources.manifest import FIRST_RULES, Manifest
from cmpa_core.project.sources.originals import Originals
from cmpa_core.project.sources.store import Confirm, SourceStore
from cmpa_core.project.storage.database import DATABASE, Database

_READING = ("columns", "layout", "question", "missing", "annotator_from_file")


@dataclass(frozen=True)
class Replacement:
    """What other files will do to a project's corpus.

    Attributes:
        project: The project's name.
        stamp: `Project.stamp` of the corpus that is replaced.
        before: Its number of judgments.
        after: The number of judgments in the new files.
        dropped: Judgments that the files lack. None if the old corpus cannot be read.
        orphaned: Verdicts whose markable the files lack.
        kept: The project's gold, texts, controls, columns, layout and question that will be used
            with the new files, each in words under its keyword.
        lost: Those that will not.
        standing: Verdicts and rulings that will stay in force.
        set_aside: A sentence on those that will not, if the files seem to be of another task.
    """

    project: str
    stamp: str
    before: int
    after: int
    dropped: int | None
    orphaned: int
    kept: dict[str, str]
    lost: dict[str, str]
    standing: int = 0
    set_aside: str = ""

    def sentences(self) -> list[str]:
        """Describe the replacement, for a question beforehand or a notice afterwards.

        Returns:
            Plain sentences on what is kept and what is lost.
        """
        gone = "any" if self.dropped is None else f"{self.dropped:,}"
        said = [
            f"Judgments dropped: {gone} of {self.before:,}. The new files have {self.after:,}.",
        ]
        if self.set_aside:
            said.append(self.set_aside)
        elif self.standing:
            said.append(f"Decisions and rulings that apply to the new files: {self.standing:,}.")
        if self.orphaned and not self.set_aside:
            said.append(f"Decisions that are kept, but no longer apply: {self.orphaned:,}.")
        for title, files in (("Dropped too", self.lost), ("Used with the new files", self.kept)):
            if files:
                listed = ", ".join(f"{key} ({name})" for key, name in files.items())
                said.append(f"{title}: {listed}.")
        return said


ConfirmReplacement = Callable[[Replacement], bool]
"""Says whether other files should replace a corpus."""


def claim(database: Database, originals: Originals) -> tuple[bool, bool]:
    """Whether the project's corpus was read from these paths, and whether from this content."""
    lineage = imports.lineage(database)
    paths = any(originals.origin in taken.origins for taken in lineage)
    return paths, originals.manifest.content in {taken.content for taken in lineage}


def reopen(
    source_store: SourceStore,
    given: Originals,
    chosen: Collection[str],
    *,
    keep: bool,
    confirm: ConfirmReplacement | None,
    confirm_adding: Confirm | None,
    progress: Progress,
) -> None:
    """Bring the project up to date. Its usual input must not undo the updates since.

    Args:
        chosen: The keywords of `load` that were given, even if at their defaults.
        keep: Take the other keywords from the project.
    """

    def completed() -> Originals:
        return source_store.complete(given, chosen) if keep else given

    if source_store.shows(
        originals := completed()
    ):  # no lock: it may be read-only, or in an update
        source_store.repair_copies(originals, source_store.lineage()[-1])
        return
    with source_store.locked(progress):
        originals = completed()
        known = any(claim(source_store.database, originals))
        if known and len(source_store.lineage()) > 1:
            _add(
                source_store, given, source_store.complete(given, chosen), confirm_adding, progress
            )
        elif originals.manifest.content == source_store.lineage()[-1].content:
            source_store.replace(originals, progress)
        else:
            readings = _readings(source_store, given, chosen, known) if keep else [given]
            _replace(source_store, given, readings, known, keep, confirm, progress)


def _replace(
    source_store: SourceStore,
    given: Originals,
    readings: list[Originals],
    known: bool,
    keep: bool,
    confirm: ConfirmReplacement | None,
    progress: Progress,
) -> None:
    originals, corpus = _first_readable(readings, known, progress)
    inherited = originals.manifest.companions.keys() - given.manifest.companions.keys()
    dropped, unrelated = _compare(source_store, corpus)
    if inherited and unrelated and not known:
        originals = originals.without(inherited)
        corpus = read_corpus(originals.manifest, originals.open, progress)
    source_store.refuse_moving_verdicts(corpus, progress)
    task = source_store.task_of(corpus, presume_same=keep)
    if confirm:
        manifests = given.manifest, originals.manifest
        asked = _replacement(source_store, *manifests, corpus, dropped, task)
        if not confirm(asked):
            raise InputError(" ".join(asked.sentences()), "The project has not been changed.")
    source_store.take_in("replace", originals, corpus, task, dropped or 0)


def _compare(source_store: SourceStore, corpus: Corpus) -> tuple[int | None, bool]:
    """How many of the project's judgments `corpus` lacks, and whether it seems of another task.

    Ids such as 1, 2, 3 match between any two tasks, so one's gold would score the other. A corpus
    that holds most of the stored judgments is of the same task, whatever else is new in it.
    """
    try:
        earlier = source_store.corpus(silent)[1]
    except InputError:  # a damaged project is repaired by replacing its corpus
        return None, False
    rows = corpus.judgments.assign(validation=corpus.judgments["mode"] == "validation")
    absent = find_overlap(earlier, rows).absent
    unrelated = absent.mean() > 0.5 and doubts_on_adding(earlier, RawCorpus(judgments=rows))
    return int(absent.sum()), bool(unrelated)


def _add(
    source_store: SourceStore,
    given: Originals,
    originals: Originals,
    confirm: Confirm | None,
    progress: Progress,
) -> None:
    """Add an export.

    If it was imported before, only its gold, texts or controls can be new, so it is not read again.
    """
    manifest, last = originals.manifest, source_store.last_manifest()
    for taken in source_store.lineage():
        if taken.content != manifest.content:
            continue
        before = imports.manifest_of(source_store.database, taken)
        if before.marking(manifest.marked).options == manifest.options:
            source_store.mark_machines(manifest.marked, progress)
            source_store.repair_copies(originals, taken)
            news = [
                key
                for key in given.manifest.companions
                if key not in last.companions or before.files_of(key) != manifest.files_of(key)
            ]
            source_store.revise(given, news, progress)
            return
    source_store.add(originals, progress, confirm)


def _readings(
    source_store: SourceStore, given: Originals, chosen: Collection[str], known: bool
) -> list[Originals]:
    """The sets of options to try on new files, starting with the one that keeps most of the
    project's.

    Files from a new path may belong to another task, so the project's gold or controls may not fit
    them. They never inherit its layout, because a table read in the wrong layout gives nonsense
    without an error.
    """
    options = source_store.last_manifest().options.keys() - {FIRST_RULES}
    guessed = source_store.complete(given, {*chosen, *options})
    if known:
        afresh = source_store.complete(given, {*chosen, *options, FIRST_RULES})
        return [source_store.complete(given, chosen), guessed, afresh]
    own = {*chosen, "layout", "annotator_from_file"}
    return [source_store.complete(given, own), guessed, given]


def _first_readable(
    readings: list[Originals], known: bool, progress: Progress
) -> tuple[Originals, Corpus]:
    """The first set of options that reads the files.

    If none does, known files raise the error from the project's own options.
    """
    errors = []
    for originals in {each.manifest.to_json(): each for each in readings}.values():
        try:
            return originals, read_corpus(originals.manifest, originals.open, progress)
        except InputError as error:
            errors.append(error)
    raise errors[0 if known else -1]


def _replacement(
    source_store: SourceStore,
    given: Manifest,
    new: Manifest,
    corpus: Corpus,
    dropped: int | None,
    task: str,
) -> Replacement:
    last = source_store.lineage()[-1]
    journal = Journal(source_store.folder / DATABASE)
    verdicts = journal.verdicts()
    decided = pd.DataFrame(
        [(each.document, each.markable) for each in verdicts],
        columns=["document", "markable"],
        dtype="str",
    )
    old = source_store.last_manifest()
    own = {key: each.name for key, each in old.companions.items() if key not in given.companions}
    own |= {key: _in_words(old.options[key]) for key in _READING if key in old.options}
    own = {key: name for key, name in own.items() if key not in given.options}
    used = new.companions | new.options
    staying = int((corpus.find_items(decided) >= 0).sum()) if task == last.task else 0
    return Replacement(
        project=source_store.folder.name,
        stamp=last.stamp,
        before=last.counts["judgments"],
        after=len(corpus.judgments),
        dropped=dropped,
        orphaned=len(verdicts) - staying,
        kept={key: name for key, name in own.items() if key in used},
        lost={key: name for key, name in own.items() if key not in used},
        standing=staying + journal.count("ruling") * (task == last.task),
        set_aside=" ".join(setting_aside(journal, task)),
    )


def _in_words(option: object) -> str:
    if isinstance(option, list | tuple):
        return ", ".join(map(str, option))
    if isinstance(option, dict):
        return ", ".join(f"{role}: {header or 'none'}" for role, header in option.items())
    return "yes" if option is True else str(option)
