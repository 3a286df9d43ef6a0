"""Choosing a reading, or linking to any markable of the document."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from cmpa_core.analysis.wording import antecedent_items, join_tokens, markable_words
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.labels import link_label
from cmpa_core.kinds.candidates.editor import CandidateEditor

_MOST_ANTECEDENTS = 1000


class AnaphoraEditor(CandidateEditor):
    first_of_several = "chains follow"
    takes_typed_labels = False

    def listed(self, label: str) -> str:
        """With the reading's number, which marks its antecedent in the text."""
        number = f"{self.proposed.index(label) + 1} · " if label in self.proposed else ""
        return number + self.describe(label)

    def objection(self, labels: Sequence[str]) -> str:
        if self.standing is None:
            return ""
        document = self.corpus.markables["document"].iloc[self.item]
        linked = [
            item for label in labels for item in antecedent_items(self.corpus, document, label)
        ]
        rows = self.standing[self.standing["item"].isin(linked)]
        for item, name in rows.loc[rows["class"].isin(["NR", "PR"]), ["item", "class"]].to_numpy():
            (words,) = markable_words(self.corpus, [item], 48)
            return (
                f"“{words}” is labelled {self.corpus.kind.class_name(name)}, so it is in no chain "
                "and this link would not reach it. If it does refer, correct its label too."
            )
        return ""

    def compose(self) -> list[str]:
        labels, options = self.choose_labels(), possible_antecedents(self.corpus, self.item)
        antecedents = st.multiselect(
            "Or it refers to" if self.readings is None else "A link that nobody proposed",
            list(options),
            format_func=options.__getitem__,
            select_all=False,
            filter_mode="contains",
            key=self.key("antecedents"),
            help="Choose several for a split antecedent, such as John and Mary for “they”.",
        )
        return list(dict.fromkeys([*labels, link_label(antecedents)])) if antecedents else labels


def possible_antecedents(corpus: Corpus, item: int) -> dict[str, str]:
    """A markable's neighbours by id, with their words: earlier ones first, the nearest on top."""
    markables = corpus.markables
    own = markables["document"].iloc[item]
    others = np.flatnonzero((markables["document"] == own) & ~markables["hidden"])
    near = np.concatenate(
        [others[others < item][::-1][:_MOST_ANTECEDENTS], others[others > item][:_MOST_ANTECEDENTS]]
    )
    tokens = corpus.documents["tokens"][corpus.documents["document"] == own].iloc[0]
    rows = markables[["markable", "end"]].take(near).to_numpy()
    options = {}
    for (name, end), words in zip(rows, markable_words(corpus, list(near), 48), strict=True):
        after = join_tokens(" ".join(tokens[end + 1 : end + 5])) if end >= 0 else ""
        options[name] = name if words == name else f"[{words}] {after}… · {name}"
    return options


EDITOR = AnaphoraEditor
