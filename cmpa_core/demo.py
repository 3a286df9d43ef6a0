"""The two demo corpora, one of anaphora and one of classification. Both crowds are simulated."""

from cmpa_core.api.simulating import demo_of
from cmpa_core.corpus import Corpus
from cmpa_core.kinds import DEFAULT, SHOWCASE
from cmpa_core.simulation import Simulation


def load_demo() -> Corpus:
    """Make the anaphora demo, which is the same every time.

    Returns:
        Short fictional texts with a simulated crowd's judgments of anaphora, and gold.
    """
    return simulate_demo().corpus


def simulate_demo(seed: int = 0) -> Simulation:
    """Make the anaphora demo, and keep the truth about its simulated crowd.

    Args:
        seed: Another seed gives another crowd on the same texts.

    Returns:
        The corpus, and the community and abilities that each annotator was given.
    """
    return demo_of(SHOWCASE, seed)


def load_classification_demo() -> Corpus:
    """Make the classification demo, which is the same every time.

    Returns:
        Made-up messages to a grocer, with a simulated crowd's choices among four classes, and gold.
    """
    return simulate_classification_demo().corpus


def simulate_classification_demo(seed: int = 0) -> Simulation:
    """Make the classification demo, and keep the truth about its simulated crowd.

    Args:
        seed: Another seed gives another crowd on the same messages.

    Returns:
        The corpus, and the community and abilities that each annotator was given.
    """
    return demo_of(DEFAULT, seed)
