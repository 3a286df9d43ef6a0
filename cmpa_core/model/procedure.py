"""The one place that chooses how a corpus is fitted."""

from enum import Enum

from cmpa_core.core.models import DEFAULT_MODEL, MODELS
from cmpa_core.core.settings import Settings


class Procedure(Enum):
    """A way to fit. The value says when it is chosen, and is shown to users."""

    AS_ASKED = "{model.heading} was asked for, so {model.summary}."
    PUBLISHED = "The paper preset was asked for: the published recipe, without any safeguard."
    READINGS = "A markable may have several readings, so each proposed label is weighed on its own."
    OPTIONS = "An item may have several options, so each is weighed on its own, as a yes or a no."
    RATINGS = (
        "An item's value is the mean of its ratings, less each rater's offset, and without raters "
        "who clearly tell nothing."
    )
    PLAIN_MEAN = "Majority vote was asked for, which on a scale is the mean of all ratings."
    ONE_CLASS = "Only one label was ever given, so there is nothing to choose between."
    CLASSES = (
        "Each item has exactly one class, so answers are weighed by each annotator's skill and "
        "habits, and communities are then fitted to those labels."
    )


def choose_procedure(
    settings: Settings, *, one_true_label: bool, classes: int, on_scale: bool = False
) -> Procedure:
    """The procedure for these settings and this kind of corpus, with this many classes.

    Nothing else about the answers affects the choice, so a stray row cannot change the procedure.
    """
    if on_scale:
        return Procedure.RATINGS if MODELS[settings.model].abilities else Procedure.PLAIN_MEAN
    if settings.preset == "paper" and MODELS[settings.model].published:
        return Procedure.PUBLISHED
    if settings.model != DEFAULT_MODEL:
        return Procedure.AS_ASKED
    if not one_true_label:
        return Procedure.READINGS
    return Procedure.CLASSES if classes > 1 else Procedure.ONE_CLASS
