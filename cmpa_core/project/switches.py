"""What a journal keeps between fits: the switches that bear on them, and the alerts sent."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.spam.rules import Strictness
from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.controls import spelled_for, with_known_labels
from cmpa_core.corpus.stacking import stack
from cmpa_core.project.database import now
from cmpa_core.project.fits import method_key
from cmpa_core.project.journal import Journal
from cmpa_core.review.changes import Changes
from cmpa_core.review.filling import filling_obstacle
from cmpa_core.review.rulings import LEAVE_OUT, without_confirmed
from cmpa_core.review.snapshots import Snapshot

LEARN, MACHINES_VOTE, FILL_FROM = "learn_from_decisions", "machines vote", "fill from"


class Lesson(NamedTuple):
    """What a verdict tells a fit: the one true label of a markable."""

    document: str
    markable: str
    label: str
    question: str = ""


Lessons = tuple[Lesson, ...]


def ruled_settings(settings: Settings, journal: Journal) -> Settings:
    """The settings to fit with: those given, with whatever the project has switched on."""
    if journal.recall(MACHINES_VOTE):
        settings = replace(settings, machines_vote=True)
    return without_confirmed(settings, journal.rulings()) if journal.recall(LEAVE_OUT) else settings


def filling_machine(fitted: Fitted, journal: Journal) -> str | None:
    """The machine that was chosen to label what nobody judged, for as long as it can."""
    chosen = journal.recall(FILL_FROM)
    return str(chosen) if chosen and not filling_obstacle(fitted, chosen) else None


def lessons_of(journal: Journal) -> Lessons:
    """The verdicts to learn from, sorted; none while the switch is off.

    An ambiguity has no one true label, and a problem of the interface is no annotator's mistake,
    so only verdicts that accept or correct a label count.
    """
    if not journal.recall(LEARN):
        return ()
    verdicts = (each for each in journal.whole().verdicts() if each.kind in ("accept", "choose"))
    return tuple(
        sorted(
            Lesson(each.document, each.markable, each.labels[0], each.question) for each in verdicts
        )
    )


def with_learned_controls(corpus: Corpus, lessons: Lessons) -> Corpus:
    """The corpus with the lessons added as controls. A verdict overrides an existing control."""
    if not lessons:
        return corpus
    latest = _latest(corpus)
    if (result := latest.get(lessons)) is None:
        parts = {name: _taught(part, lessons) for name, part in corpus.parts.items()}
        result = stack(parts) if parts else _taught(corpus, lessons)
        latest.clear()
        latest[lessons] = result
    return result


def _taught(corpus: Corpus, lessons: Lessons) -> Corpus:
    if not (own := [each for each in lessons if each.question in ("", corpus.question_name)]):
        return corpus
    rows = pd.DataFrame(own, dtype="str")
    rows = rows.assign(item=corpus.find_items(rows), label=spelled_for(corpus, rows["label"]))
    rows = rows[(rows["item"] >= 0) & (rows["label"] != "")]
    text = f"Decisions that the fit takes as controls: {len(rows):,}."
    return with_known_labels(corpus, rows, Finding("learned_controls", text))


def last_alerted(journal: Journal, settings: Settings, strictness: Strictness) -> Snapshot | None:
    """The flags at the last check for alerts, as a snapshot without labels."""
    if (stored := journal.recall(_alert_key(settings, strictness))) is None:
        return None
    annotators = pd.DataFrame(stored["annotators"]).astype({"annotator": "str", "excused": bool})
    return Snapshot(pd.DataFrame(), annotators, stored["time"])


def mark_alerted(journal: Journal, changes: Changes) -> None:
    """Record these flags as sent, so that only more serious ones raise another alert."""
    annotators = Snapshot.of(changes.analysis, changes.rulings).people
    flags = annotators[["annotator", "excused", changes.strictness]].to_dict("list")
    key = _alert_key(changes.analysis.settings, changes.strictness)
    journal.remember(key, {"time": now(), "annotators": flags})


def _alert_key(settings: Settings, strictness: Strictness) -> str:
    """Two nightly jobs with different models or strictness each get their alerts."""
    return f"alerted {method_key(settings)} {strictness}"


@once
def _latest(_: Corpus) -> dict[Lessons, Corpus]:
    """A cache of the last such corpus.

    Tables are cached by object, so the same lessons should give the same corpus.
    """
    return {}
