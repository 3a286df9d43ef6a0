"""The kinds of label, one to a module. Other code asks `corpus.kind` and never which kind it is."""

from collections.abc import Callable

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.kind import LabelKind
from cmpa_core.corpus.label_choice import LabelChoice
from cmpa_core.kinds.anaphora.labels import Anaphora
from cmpa_core.kinds.classes.labels import Classes
from cmpa_core.kinds.ratings.labels import Ratings
from cmpa_core.kinds.ratings.scale import Scale
from cmpa_core.kinds.ticks.labels import Ticks

ANAPHORA, CLASSES = Anaphora(), Classes()

# The kinds that must be asked for. Each is a frozen dataclass, so that a project can cache it.
_CHOSEN: dict[str, Callable[[LabelChoice], LabelKind]] = {
    "multi": lambda _: Ticks(),
    "rating": lambda choice: Ratings(Scale.stated_as(choice.scale)),
}


def chosen_kind(choice: LabelChoice) -> LabelKind | None:
    """The kind that was asked for; None for classes and anaphora, which the labels tell apart."""
    if choice.label_type in (None, "class"):
        return None
    if choice.label_type not in _CHOSEN:
        raise InputError(f"The label type {choice.label_type} cannot be read.", "Use class.")
    return _CHOSEN[choice.label_type](choice)


__all__ = ["ANAPHORA", "CLASSES", "LabelChoice", "LabelKind", "chosen_kind"]
