"""The part of a kind of label that supplies a simulated crowd's answers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.corpus import Corpus, Question, RawCorpus, Receipt, SourceRead, build_corpus
from cmpa_core.corpus.kind import LabelKind
from cmpa_core.simulation.crowd import Drawn, Size, numbered
from cmpa_core.simulation.game import Task, play

DEMO_DIFFICULTY = 0.3
"""The demos' `shared_difficulty`, so that they have hard items to show."""

_CLASSES = 3
_SOURCE = "simulated crowd"
_NOTE = Finding("simulated", "The crowd is simulated: no person gave these judgments.")
_JUDGMENTS = ["markable", "annotator", "label", "mode", "agree", "time", "seconds"]


@dataclass(frozen=True, eq=False)
class Simulation(OwnCopies):
    """A simulated corpus and what was planted in it.

    Attributes:
        corpus: The judgments, with the truth as gold.
        annotators: annotator, community (careful, average, biased, constant or random), spammer,
            judgments (a count, which can be 0), and for each class `accuracy_<class>`: the chance
            of the right answer when that is the true class. With ticks, each option has a
            `sensitivity_<option>` and a `specificity_<option>` instead. With ratings, there are
            kinds of rater, an `offset` and a `noise`.
    """

    corpus: Corpus
    annotators: pd.DataFrame


@dataclass(frozen=True)
class Simulator:
    """Draws the answers of one kind. The defaults serve any kind that chooses among classes.

    A kind's `simulate.py` names its subclass `SIMULATE`.
    """

    kind: LabelKind

    layouts: ClassVar[tuple[str, ...]] = ("csv",)
    """The layouts of files that it can be written in."""

    def draw(self, size: Size, rng: np.random.Generator) -> Drawn:
        """Draw items, a crowd and its answers."""
        classes = self.kind.plain_readings(list(numbered("class-", size.classes or _CLASSES)))
        return play(classification_task(size.items, pd.Index(classes), rng), size, rng)

    def demo(self, folder: Path, rng: np.random.Generator) -> Drawn:
        """Draw a crowd for the kind's own items in the `folder` of demo data."""
        raise InputError(f"There is no demo of the label type {self.kind.name}.", "Leave it out.")

    def finish(self, drawn: Drawn) -> Simulation:
        """Build the corpus, with a receipt that says it is simulated."""
        raw, count = drawn.raw, len(drawn.raw.judgments)
        judgments = raw.judgments.assign(
            source=pd.Categorical.from_codes(np.zeros(count, np.int8), pd.Index([_SOURCE])),
            line=np.arange(1, count + 1, dtype=np.int32),
        )
        receipt = Receipt((SourceRead(_SOURCE, "Simulation", count),), findings=(_NOTE,))
        raw = replace(raw, judgments=judgments, receipt=receipt + raw.receipt)
        return Simulation(build_corpus(raw, Question(self.kind)), drawn.annotators)

    def files(self, corpus: Corpus, layout: str) -> Iterator[tuple[str, pd.DataFrame | str]]:
        """The name of each file that `load` reads back, with its table or its text."""
        document = ["document"] if (corpus.documents["document"] != "").any() else []
        yield "judgments.csv", corpus.judgments[document + _JUDGMENTS].astype({"time": "M8[s]"})
        yield "gold.csv", corpus.gold[[*document, "markable", "label"]]
        if (corpus.markables["text"] != "").any():
            yield "texts.csv", corpus.markables[[*document, "markable", "text"]]

    def doubts(self, corpus: Corpus, layout: str) -> list[Finding]:
        """Why those files will not load as this corpus, if they will not."""
        return []


def classification_task(items: int, labels: pd.Index, rng: np.random.Generator) -> Task:
    """Classes of falling frequency, each of which is most often mistaken for the next."""
    classes = len(labels)
    frequency = np.arange(1, classes + 1) ** -0.5
    truth = rng.choice(classes, items, p=frequency / frequency.sum()).astype(np.int32)
    ids = pd.DataFrame({"markable": "m" + pd.Series(np.arange(1, items + 1)).astype("str")})
    return Task(
        reference=RawCorpus(markables=ids, gold=ids.assign(label=labels[truth])),
        labels=labels,
        classes=labels,
        label_class=np.arange(classes),
        readings=truth[:, None],
        lures=np.add.outer(truth, np.arange(1, classes, dtype=np.int32)) % classes,
    )
