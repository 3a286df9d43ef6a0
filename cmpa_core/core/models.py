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
        classes_only: Whether it needs each item to have exactly one of a fixed set of classes.
    """

    title: str
    summary: str
    abilities: bool = True
    communities: bool = False
    published: bool = False
    classes_only: bool = False

    @property
    def heading(self) -> str:
        """Its name at the start of a sentence, or alone."""
        has_capitals = not self.title.split()[0].islower()  # as cBCC has, which keeps its own
        return self.title if has_capitals else self.title[0].upper() + self.title[1:]


# In the order of tables and charts.
MODELS = {
    "majority": Model("majority vote", "every annotator weighs the same", abilities=False),
    "mpa": Model("MPA", "each annotator's abilities are estimated on their own", published=True),
    "community": Model(
        "CommunityMPA",
        "annotators who behave alike form communities",
        communities=True,
        published=True,
    ),
    "ibcc": Model(
        "Dawid-Skene (iBCC)",
        "each annotator has a confusion matrix, as in Dawid-Skene",
        classes_only=True,
    ),
    "cbcc": Model(
        "cBCC",
        "the members of a community share one confusion matrix",
        communities=True,
        classes_only=True,
    ),
    "hcbcc": Model(
        "hcBCC",
        "each annotator has a confusion matrix near that of their community",
        communities=True,
        classes_only=True,
    ),
}
DEFAULT_MODEL = "community"
OTHER_NAMES = {"dawid-skene": "ibcc"}
"""What else `Settings.model` takes."""


def general_models() -> tuple[str, ...]:
    """List the models that every kind of label has.

    Returns:
        Their names, as `Settings.model` takes them.
    """
    return tuple(name for name, model in MODELS.items() if not model.classes_only)


def compared_with(model: str) -> tuple[str, ...]:
    """List the models of an evaluation.

    Args:
        model: The one that the user chose.

    Returns:
        The names of the general models, and then this one if it is another.
    """
    return tuple(dict.fromkeys((*general_models(), model)))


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
