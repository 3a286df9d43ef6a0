"""The registry of the kinds of label. It is the only shared code that names one.

A kind is a package with a module for each of its parts. A part is imported when it is first
needed, so that a fit loads no other kind, and neither Plotly nor Streamlit.
"""

from importlib import import_module
from typing import Any, Literal

KINDS = {
    "anaphora": "cmpa_core.kinds.anaphora",
    "class": "cmpa_core.kinds.classes",
    "multi": "cmpa_core.kinds.ticks",
    "rating": "cmpa_core.kinds.ratings",
}

Part = Literal["labels", "fit", "scores", "simulate", "blocks", "editor", "formats"]


def part(kind: str, name: Part) -> Any:
    """One module of the kind with this name."""
    return import_module(f"{KINDS[kind]}.{name}")
