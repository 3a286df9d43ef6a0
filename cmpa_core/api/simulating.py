"""From a size to a simulated corpus and the truth about its annotators."""

import numpy as np

from cmpa_core.api.questions import kind_of
from cmpa_core.corpus.label_choice import LabelChoice
from cmpa_core.kinds import DEFAULT, SHOWCASE, supplied
from cmpa_core.resources import app_root
from cmpa_core.simulation import Simulation, Simulator, Size
from cmpa_core.simulation.crowd import require


def simulate(
    *,
    markables: int,
    annotators: int,
    annotations_per_markable: int = 8,
    classes: int | None = None,
    label_type: str = DEFAULT,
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
            `classes`, by default 5. "span" is for spans of `classes` types, by default 3. None
            has validations.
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
    size = Size(markables, annotators, annotations_per_markable, classes, validations)
    simulator = simulator_of(simulated_kind(label_type, classes))
    return simulator.finish(simulator.draw(size, _generator(seed)))


def simulated_kind(label_type: str, classes: int | None) -> str:
    """The name of the kind that these arguments of `simulate` ask for."""
    return SHOWCASE if label_type == DEFAULT and classes is None else label_type


def simulator_of(kind: str) -> Simulator:
    """The simulator of the kind with this name. InputError if there is no such kind."""
    labels = kind_of(LabelChoice(kind))
    return supplied(labels.name, "simulate", Simulator)(labels)


def demo_of(kind: str, seed: int) -> Simulation:
    """The demo of the kind with this name. Another seed gives another crowd on the same items."""
    simulator = simulator_of(kind)
    return simulator.finish(simulator.demo(app_root() / "data" / "demo", _generator(seed)))


def _generator(seed: int) -> np.random.Generator:
    require("seed", seed, 0)
    return np.random.default_rng(seed)
