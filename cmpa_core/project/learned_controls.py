"""The switch "Learn from my decisions", with which a project's fits take verdicts as controls."""

from typing import NamedTuple

import pandas as pd

from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.controls import spelled_for, with_known_labels
from cmpa_core.project.journal import Journal

LEARN = "learn_from_decisions"  # the switch's key in a journal


class Lesson(NamedTuple):
    """What a verdict tells a fit: the one true label of a markable."""

    document: str
    markable: str
    label: str


Lessons = tuple[Lesson, ...]


def lessons_of(journal: Journal) -> Lessons:
    """The verdicts to learn from, sorted; none while the switch is off.

    An ambiguity has no one true label, and a problem of the interface is no annotator's mistake,
    so only verdicts that accept or correct a label count.
    """
    if not journal.recall(LEARN):
        return ()
    verdicts = (each for each in journal.verdicts() if each.kind in ("accept", "choose"))
    return tuple(sorted(Lesson(each.document, each.markable, each.labels[0]) for each in verdicts))


def with_learned_controls(corpus: Corpus, lessons: Lessons) -> Corpus:
    """The corpus with the lessons added as controls. A verdict overrides an existing control."""
    if not lessons:
        return corpus
    latest = _latest(corpus)
    if (result := latest.get(lessons)) is None:
        rows = pd.DataFrame(lessons, dtype="str")
        rows = rows.assign(item=corpus.find_items(rows), label=spelled_for(corpus, rows["label"]))
        rows = rows[(rows["item"] >= 0) & (rows["label"] != "")]
        text = f"Decisions that the fit takes as controls: {len(rows):,}."
        result = with_known_labels(corpus, rows, Finding("learned_controls", text))
        latest.clear()
        latest[lessons] = result
    return result


@once
def _latest(_: Corpus) -> dict[Lessons, Corpus]:
    """A cache of the last such corpus.

    Tables are cached by object, so the same lessons should give the same corpus.
    """
    return {}
