"""Every model, named once. The settings, the command, the sidebar and the evaluation read this.

To add one, give it an entry here and a function in `model/driver.py`.
`tests/model/test_models.py` then runs the common checks on it.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    """A model, and what it estimates.

    Attributes:
        title: Its name inside a sentence.
        summary: What it does, as a clause.
        abilities: Whether it estimates sensitivities and specificities. One that does not counts
            annotations, so it has no use for validations and its probabilities are shares.
        communities: Whether it groups the annotators.
        published: Whether it has a published recipe for the paper preset.
    """

    title: str
    summary: str
    abilities: bool = True
    communities: bool = False
    published: bool = False

    @property
    def heading(self) -> str:
        """Its name at the start of a sentence, or alone."""
        return self.title[0].upper() + self.title[1:]


# From the simplest to the fullest, which is their order in tables and charts.
MODELS = {
    "majority": Model("majority vote", "every annotator weighs the same", abilities=False),
    "mpa": Model("MPA", "each annotator's abilities are estimated on their own", published=True),
    "community": Model(
        "CommunityMPA",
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
