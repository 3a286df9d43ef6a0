"""Choosing a point of the scale."""

from cmpa_core.widgets.editor import Editor
from cmpa_core.widgets.text import literal


class RatingEditor(Editor):
    verb = "Rate"

    def about(self, label: str) -> str:
        return f"Set the value to {literal(label)}."


EDITOR = RatingEditor
