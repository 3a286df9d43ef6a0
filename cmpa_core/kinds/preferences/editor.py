"""Choosing the better thing of a pair, by its name."""

from cmpa_core.analysis.wording import clipped
from cmpa_core.kinds.preferences.pairs import in_words
from cmpa_core.widgets.editor import Editor

_LONGEST_NAME = 32


class PreferenceEditor(Editor):
    takes_typed_labels = False

    def describe(self, label: str) -> str:
        return clipped(in_words(self.corpus, self.item, label), _LONGEST_NAME)


EDITOR = PreferenceEditor
