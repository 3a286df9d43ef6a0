"""Agreement on several questions side by side, so that a badly worded one stands out."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from cmpa_core.analysis.agreement.result import Agreement
from cmpa_core.analysis.stacked import Stacked
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import Corpus, Receipt

RELIABLE = 2 / 3
"""Krippendorff's lowest alpha for tentative conclusions. A question above it never stands out."""
NOTICEABLE = 0.1
"""With enough items any gap in alpha is beyond chance, but a smaller one is not worth rewording."""
ABOUT = (
    "Alpha is agreement beyond chance, with its 95% interval: 1 is perfect, and 0 is no better "
    "than guessing. A follow-up is scored among those who were asked it, on any item."
)
_FIGURES = ["compared", "alpha", "alpha_low", "alpha_high", "why_undefined"]


class Agreements(Stacked[Agreement], Agreement):
    """`Agreement` for a corpus of several questions."""

    def __init__(self, corpus: Corpus, parts: Mapping[str, Agreement]) -> None:
        super().__init__(parts)
        self.corpus = corpus

    @cached_property
    def questions(self) -> pd.DataFrame:
        """A row a `question`: its `kind`, any `condition`, its `annotations`, the items `compared`,
        `alpha` with its interval, and whether it `stands_out` as clearly lower than the others'."""
        table = pd.DataFrame(
            {
                "question": name,
                "kind": part.corpus.kind.name,
                "condition": str(part.corpus.condition or ""),
                "annotations": part.annotation_count,
                **part.overall[_FIGURES].to_dict(),
            }
            for name, part in self.parts.items()
        )
        alpha = table["alpha"]
        others = pd.Series([alpha.drop(row).dropna().median() for row in table.index])
        low = (table["alpha_high"] < others) & (alpha < others - NOTICEABLE) & (alpha < RELIABLE)
        return table.assign(stands_out=low)

    @property
    def receipt(self) -> Receipt:
        """What was read, and what was left out."""
        return Receipt.of_questions({name: part.receipt for name, part in self.parts.items()})

    @property
    def finding(self) -> Finding:
        """The questions that stand out, or that none does."""
        table = self.questions.dropna(subset="alpha").sort_values("alpha", kind="stable")
        if table.empty:
            return Finding("no_agreement", "Agreement is undefined on every question.")
        low, rest = table[table["stands_out"]], table[~table["stands_out"]]
        ends = " to ".join(dict.fromkeys(f"{it:z.2f}" for it in rest["alpha"].iloc[[0, -1]]))
        if low.empty:
            return Finding("agreement", f"No question stands out: alpha is {ends}.")
        named = " and ".join(
            f"“{name}” (alpha {alpha:z.2f})"
            for name, alpha in low[["question", "alpha"]].to_numpy()
        )
        text = f"Annotators agree clearly less on {named} than on the rest ({ends})."
        return Finding("question_stands_out", text, remedy="Check the wording and the guidelines.")

    def summary(self) -> dict[str, Any]:
        """Under `questions`, each one's summary, with its `question`, `kind` and `condition`."""
        rows = self.questions[["question", "kind", "condition", "stands_out"]].to_dict("records")
        return {"questions": [row | self.only(row["question"]).summary() for row in rows]}
