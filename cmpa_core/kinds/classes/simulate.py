"""The classification demo: made-up messages to a grocer, and a crowd that sorts them."""

from pathlib import Path

import numpy as np
import pandas as pd

from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.simulation import Drawn, Simulator, Size
from cmpa_core.simulation.game import Task, play
from cmpa_core.simulation.simulator import DEMO_DIFFICULTY

_ANNOTATORS = 24
_PER_MESSAGE = 9
_NOTE = Finding(
    "demo", "The demo's messages are made up, and their reference labels are model-labelled."
)


class ClassSimulator(Simulator):
    """The default answers, with a demo."""

    def demo(self, folder: Path, rng: np.random.Generator) -> Drawn:
        messages = pd.read_csv(folder / "messages.csv", keep_default_na=False)
        size = Size(len(messages), _ANNOTATORS, _PER_MESSAGE, validations=False)
        return play(_messages_task(messages, rng), size, rng, DEMO_DIFFICULTY)


SIMULATE = ClassSimulator


def _messages_task(texts: pd.DataFrame, rng: np.random.Generator) -> Task:
    """The task of classifying given texts, each with its own order of tempting wrong classes.

    `texts` has the columns item, text, label and `also`, which is a second right class or "".
    """
    labels = pd.Index(texts["label"].value_counts().index)
    second = texts["also"].where(texts["also"] != "", texts["label"])
    readings = np.column_stack([labels.get_indexer(pd.Index(c)) for c in (texts["label"], second)])
    wrong = [rng.permutation(np.setdiff1d(np.arange(len(labels)), right)) for right in readings]
    ids = pd.DataFrame({"markable": texts["item"]})
    return Task(
        reference=RawCorpus(
            markables=ids.assign(text=texts["text"]),
            gold=ids.assign(label=texts["label"], others=texts["also"]),
            receipt=Receipt(findings=(_NOTE,)),
        ),
        labels=labels,
        classes=labels,
        label_class=np.arange(len(labels)),
        readings=readings,
        lures=np.array([np.resize(classes, len(labels) - 1) for classes in wrong]),
    )
