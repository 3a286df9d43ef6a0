"""What the user, or a file's format, says about the kind of label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from cmpa_core.core.errors import InputError

LabelType = Literal["class", "multi", "rating"]
LABEL_TYPES: tuple[LabelType, ...] = get_args(LabelType)


@dataclass(frozen=True)
class LabelChoice:
    """The arguments of `load` that choose the kind of label.

    Attributes:
        label_type: None if nobody has said, and then the labels are classes or anaphora.
        separator: What stands between the ticks of one answer, if they are in no known notation.
        scale: The points of a rating scale, lowest first; empty for any numbers.
    """

    label_type: LabelType | None = None
    separator: str = ""
    scale: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, label_type: LabelType | None, separator: str | None, scale: str | Sequence[str] | None
    ) -> Self:
        """Check the arguments of `load`. A separator implies ticks, and a scale implies ratings."""
        if label_type is not None and label_type not in LABEL_TYPES:
            remedy = f"Use {', '.join(LABEL_TYPES)}."
            raise InputError(f"{label_type!r} is not a label type.", remedy)
        points = scale.split(",") if scale and isinstance(scale, str) else scale or ()
        label_type = label_type or ("multi" if separator else "rating" if points else None)
        for name, given, needs in (("separator", separator, "multi"), ("scale", points, "rating")):
            if given and label_type != needs:
                cause = f"A {name} is only for the label type {needs}, and this is {label_type}."
                raise InputError(cause, f"Leave the {name} out, or choose {needs}.")
        return cls(label_type, separator or "", tuple(str(point).strip() for point in points))
