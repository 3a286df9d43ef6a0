"""Choosing a class, or making a new one."""

import streamlit as st

from cmpa_core.kinds.candidates.editor import CandidateEditor
from cmpa_core.widgets.text import literal


class ClassEditor(CandidateEditor):
    def compose(self) -> list[str]:
        """A class that nobody has used may be a typing mistake, and so must be confirmed."""
        labels, known = super().compose(), self.known
        if not (new := [label for label in labels if label not in known]):
            return labels
        names = " or ".join(f"“{literal(label)}”" for label in new)
        st.warning(f"There is no class {names}. Is it a new one?", icon=":material/help:")
        confirmed = st.checkbox("Yes, make a new class", key=self.key(f"new class {new}"))
        return labels if confirmed else []


EDITOR = ClassEditor
