"""From a size, or from given texts, to a corpus and the truth about its annotators."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cmpa_core.api.questions import corpus_of
from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.corpus import Corpus, RawCorpus, Receipt, SourceRead
from cmpa_core.kinds.ratings.simulate import POINTS, rating_crowd
from cmpa_core.kinds.ticks.simulate import OPTIONS, simulate_ticks
from cmpa_core.simulation.comments import draw_comments
from cmpa_core.simulation.crowd import Crowd, draw_crowd
from cmpa_core.simulation.judgments import MOST_VALIDATORS, Game
from cmpa_core.simulation.task import Task, anaphoric_task, classification_task
from cmpa_core.simulation.texts import made_up_texts

_SOURCE = "simulated crowd"
_NOTE = "The crowd is simulated: no person gave these judgments."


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


def simulate(
    *,
    markables: int,
    annotators: int,
    annotations_per_markable: int = 8,
    classes: int | None = None,
    label_type: str = "class",
    validations: bool = True,
    seed: int = 0,
) -> Simulation:
    """Simulate a crowd whose true labels, communities and spammers are known.

    Nobody judges a markable twice, so a small crowd gives fewer annotations and validations.

    Args:
        markables: How many markables to make.
        annotators: The size of the crowd. Some may get no work.
        annotations_per_markable: How many annotators label each markable.
        classes: The number of classes, for classification. Without it, the task is anaphora on
            made-up texts. With ticks, the number of options; by default 6.
        label_type: "multi" for answers with several ticks, or "rating" for ratings from 1 to
            `classes`, by default 5. Neither has validations.
        validations: Whether further annotators agree or disagree with the labels given.
        seed: The same seed gives the same crowd.

    Returns:
        The corpus, with the truth as its gold, and the truth about each annotator.

    Raises:
        InputError: If a number is too small, or past a limit.

    Examples:
        >>> import cmpa_core as cmpa
        >>> simulation = cmpa.simulate(markables=40, annotators=6, classes=2)
        >>> len(simulation.corpus.gold), len(simulation.annotators)
        (40, 6)
    """
    _require("markables", markables, 1)
    _require("annotators", annotators, 1)
    _require("annotations per markable", annotations_per_markable, 1)
    _require("seed", seed, 0)
    seats = min(annotations_per_markable + MOST_VALIDATORS * validations, annotators)
    for amount, limit, unit in (
        (annotators, limits.MAX_SIMULATED_ANNOTATORS, "annotators"),
        (markables * seats, limits.MAX_SIMULATED_JUDGMENTS, "possible judgments"),
        (classes or 0, limits.MAX_CLASSES, "classes"),
        (markables * (classes or 0), limits.MAX_SIMULATED_OPTIONS, "markables × classes"),
    ):
        if amount > limit:
            cause = f"A simulation cannot have {amount:,} {unit}."
            raise InputError(cause, f"The limit is {limit:,}.")
    rng = np.random.default_rng(seed)
    if label_type == "multi":
        options = OPTIONS if classes is None else classes
        _require("classes", options, 2)
        decisions = markables * min(annotations_per_markable, annotators) * options
        limits.check_limit(decisions, limits.MAX_TICK_DECISIONS, "answers × options", None)
        raw, planted = simulate_ticks(markables, annotators, annotations_per_markable, options, rng)
        return Simulation(_built(raw), planted)
    if label_type == "rating":
        points = POINTS if classes is None else classes
        _require("classes", points, 2)
        seats = min(annotations_per_markable, annotators)
        raw, planted = rating_crowd(markables, annotators, seats, points, rng)
        return Simulation(_built(raw), planted)
    if label_type != "class":
        raise InputError(f"The label type {label_type!r} cannot be simulated.", "Use another.")
    if classes is None:
        task = anaphoric_task(made_up_texts(markables, rng), rng)
    else:
        _require("classes", classes, 2)
        task = classification_task(markables, classes, rng)
    return simulate_crowd(task, annotators, annotations_per_markable, rng, validations=validations)


def simulate_crowd(
    task: Task,
    annotators: int,
    annotations_per_markable: int,
    rng: np.random.Generator,
    *,
    validations: bool = True,
    comments: bool = False,
    shared_difficulty: float = 0.0,
) -> Simulation:
    """A crowd on a given task. With no shared difficulty, annotators err independently."""
    crowd = draw_crowd(annotators, task, rng)
    game = Game(task, crowd, shared_difficulty, rng)
    judgments = game.play(min(annotations_per_markable, annotators), validations=validations)
    raw = replace(task.reference, judgments=judgments)
    if comments:
        raw = replace(raw, comments=draw_comments(task.reference, judgments, rng))
    return Simulation(_built(raw), _planted(crowd, task, judgments))


def _built(raw: RawCorpus) -> Corpus:
    """The corpus, with a receipt that says it is simulated."""
    count = len(raw.judgments)
    judgments = raw.judgments.assign(
        source=pd.Categorical.from_codes(np.zeros(count, np.int8), pd.Index([_SOURCE])),
        line=np.arange(1, count + 1, dtype=np.int32),
    )
    receipt = Receipt((SourceRead(_SOURCE, "Simulation", count),), findings=(_NOTE,))
    return corpus_of(replace(raw, judgments=judgments, receipt=receipt + raw.receipt))


def _planted(crowd: Crowd, task: Task, judgments: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "annotator": crowd.names,
            "community": crowd.trait("name"),
            "spammer": crowd.trait("spammer"),
            "judgments": judgments["annotator"].value_counts(sort=False).to_numpy(),
        }
        | {f"accuracy_{name}": crowd.accuracy[:, k] for k, name in enumerate(task.classes)}
    )


def _require(name: str, value: int, least: int) -> None:
    if value < least:
        raise InputError(f"A simulation cannot have {name} = {value}.", f"Give {least} or more.")
