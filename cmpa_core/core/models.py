"""Every model, named once. The settings, the command, the sidebar and the evaluation read this.

To add one, write a module in `methods/` with a function `fit(job) -> Fit`, and give it an entry
here. `tests/model/test_registry.py` then runs the common checks on it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cmpa_core.model.job import Job
    from cmpa_core.model.result import Fit


@dataclass(frozen=True)
class Model:
    """A model, and what it estimates.

    Attributes:
        title: Its name inside a sentence.
        module: Where in `methods/` its `fit` is.
        summary: What it does, as a clause.
        abilities: Whether it estimates sensitivities and specificities. One that does not counts
            annotations, so it has no use for validations and its probabilities are shares.
        communities: Whether it groups the annotators.
        published: Whether it has a published recipe for the paper preset.
    """

    title: str
    module: str
    summary: str
    abilities: bool = True
    communities: bool = False
    published: bool = False

    @property
    def heading(self) -> str:
        """Its name at the start of a sentence, or alone."""
        return self.title[0].upper() + self.title[1:]

    @property
    def fit(self) -> Callable[["Job"], "Fit"]:
        """Imported on first use, so that `cmpa --help` need not load SciPy."""
        function: Callable[[Job], Fit] = import_module(f"cmpa_core.model.methods.{self.module}").fit
        return function


# From the simplest to the fullest, which is their order in tables and charts.
MODELS = {
    "majority": Model(
        "majority vote", "majority", "every annotator weighs the same", abilities=False
    ),
    "mpa": Model(
        "MPA", "mpa", "each annotator's abilities are estimated on their own", published=True
    ),
    "community": Model(
        "CommunityMPA",
        "community_mpa",
        "annotators who behave alike form communities",
        communities=True,
        published=True,
    ),
}
DEFAULT_MODEL = "community"


def model_names() -> dict[str, str]:
    """List the models for a menu or a table.

    Returns:
        Each model's heading, keyed by the name that `Settings.model` takes.

    Examples:
        >>> from cmpa_core.core.models import model_names
        >>> model_names()["majority"]
        'Majority vote'
    """
    return {name: model.heading for name, model in MODELS.items()}
