"""The labels of a plain classification, which the defaults of `LabelKind` are made for."""

from dataclasses import dataclass

from cmpa_core.core.models import MODELS
from cmpa_core.corpus.kind import LabelKind


@dataclass(frozen=True)
class Classes(LabelKind):
    """Each item has exactly one class, which may be any text."""

    name = "class"
    title = "One label"

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(MODELS)

    def fingerprint(self) -> tuple[bool, str]:
        return False, ""


LABELS = Classes
