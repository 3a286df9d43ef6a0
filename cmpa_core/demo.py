"""The two demo corpora, one of anaphora and one of classification. Both crowds are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.corpus import Corpus, RawCorpus, Receipt
from cmpa_core.resources import app_root
from cmpa_core.simulation import Simulation, simulate_crowd
from cmpa_core.simulation.brackets import read_brackets
from cmpa_core.simulation.task import anaphoric_task, labelled_texts_task

_PLAYERS = 160
_ANNOTATIONS_PER_MARKABLE = 10
_SHARED_DIFFICULTY = 0.3
_SEED = 0
_NOTE = "The demo's texts are fiction, and their reference readings are model-labelled."
_MESSAGE_ANNOTATORS = 24
_ANNOTATIONS_PER_MESSAGE = 9
_MESSAGES_NOTE = "The demo's messages are made up, and their reference labels are model-labelled."


def load_demo() -> Corpus:
    """Make the anaphora demo, which is the same every time.

    Returns:
        Short fictional texts with a simulated crowd's judgments of anaphora, and gold.
    """
    return simulate_demo().corpus


def simulate_demo(seed: int = _SEED) -> Simulation:
    """Make the anaphora demo, and keep the truth about its simulated crowd.

    Args:
        seed: Another seed gives another crowd on the same texts.

    Returns:
        The corpus, and the community and abilities that each annotator was given.
    """
    paths = sorted((app_root() / "data" / "demo").glob("*.txt"))
    texts = RawCorpus.merge([read_brackets(path) for path in paths])
    rng = np.random.default_rng(seed)
    return simulate_crowd(
        anaphoric_task(replace(texts, receipt=Receipt(findings=(_NOTE,))), rng),
        _PLAYERS,
        _ANNOTATIONS_PER_MARKABLE,
        rng,
        comments=True,
        shared_difficulty=_SHARED_DIFFICULTY,
    )


def load_classification_demo() -> Corpus:
    """Make the classification demo, which is the same every time.

    Returns:
        Made-up messages to a grocer, with a simulated crowd's choices among four classes, and gold.
    """
    return simulate_classification_demo().corpus


def simulate_classification_demo(seed: int = _SEED) -> Simulation:
    """Make the classification demo, and keep the truth about its simulated crowd.

    Args:
        seed: Another seed gives another crowd on the same messages.

    Returns:
        The corpus, and the community and abilities that each annotator was given.
    """
    messages = pd.read_csv(app_root() / "data" / "demo" / "messages.csv", keep_default_na=False)
    rng = np.random.default_rng(seed)
    task = labelled_texts_task(messages, rng)
    noted = replace(task.reference, receipt=Receipt(findings=(_MESSAGES_NOTE,)))
    return simulate_crowd(
        replace(task, reference=noted),
        _MESSAGE_ANNOTATORS,
        _ANNOTATIONS_PER_MESSAGE,
        rng,
        validations=False,
        shared_difficulty=_SHARED_DIFFICULTY,
    )
