"""Controls: answers that a fit takes as true, and that no score counts."""

from dataclasses import replace

import pandas as pd

from cmpa_core.core.findings import Finding
from cmpa_core.corpus.columns import column, counted, error_at, first_of, text_column
from cmpa_core.corpus.markables import attach_items
from cmpa_core.corpus.tables import Corpus


def with_controls(corpus: Corpus, raw: pd.DataFrame, *, early: bool = False) -> Corpus:
    """The corpus with the controls that a reader handed over, and notes on doubtful ones.

    If it is `early`, answers are still coming in, and need not have used the controls' labels yet.

    Raises:
        InputError: For controls that would mislead a fit: two for one markable, or labels that are
            not those of the judgments.
    """
    if raw.empty:
        return corpus
    names = ("document", "markable", "label", "source")
    rows = pd.DataFrame({name: text_column(raw, name) for name in names}).astype("str")
    rows["line"] = column(raw, "line", "int32", 0)
    rows = attach_items(rows[~rows["label"].str.lower().isin(corpus.kind.blanks)], corpus.markables)
    notes = _unmatched_notes(corpus, rows)
    rows = rows[rows["item"] >= 0]
    rows = rows.assign(given=rows["label"], label=spelled_for(corpus, rows["label"]))
    rows = rows.drop_duplicates(["item", "label"])
    _refuse_misleading(corpus, rows)
    notes += _doubts(corpus, rows)
    known = corpus.judgments["label"].cat.categories
    if not (early and corpus.kind.unused(rows["label"], known).all()):
        notes += corpus.kind.check_controls(rows, known, corpus.markables)
    return with_known_labels(corpus, rows, *notes)


def with_known_labels(corpus: Corpus, answers: pd.DataFrame, *notes: Finding) -> Corpus:
    """The corpus with each `item` and `label` added as a control, replacing any that the item
    had."""
    controls = pd.concat([corpus.controls, answers[["item", "label"]]])
    controls = controls.astype({"item": "int32", "label": "str"})
    controls = controls.drop_duplicates("item", keep="last").sort_values("item", ignore_index=True)
    receipt = replace(corpus.receipt.noting(*notes), controls=len(controls))
    return replace(corpus, controls=controls, receipt=receipt)


def spelled_for(corpus: Corpus, labels: "pd.Series[str]") -> "pd.Series[str]":
    """The labels as the corpus spells them; "" for one that is invalid or incomplete."""
    spelled = corpus.kind.spell(labels, corpus.judgments["label"].cat.categories)
    return spelled.mask(spelled.isin(list(corpus.kind.incomplete)), "")


def _unmatched_notes(corpus: Corpus, rows: pd.DataFrame) -> list[Finding]:
    """Notes on controls for unknown markables.

    They are not errors, since later exports may bring those markables.
    """
    unknown, noun = rows.loc[rows["item"] < 0, "markable"], corpus.kind.noun
    if unknown.empty:
        return []
    if len(unknown) < len(rows):
        return counted(
            "controls_unmatched", f"Controls that name no {noun} of this corpus", unknown
        )
    text = (
        f"No control is used, because they name no {noun} of this corpus. They have ids such as "
        f"{unknown.iloc[0]!r}, and the judgments {corpus.markables['markable'].iloc[0]!r}."
    )
    remedy = f"Check the columns for the {noun} and the document."
    return [Finding("controls_other_ids", text, remedy=remedy)]


def _refuse_misleading(corpus: Corpus, rows: pd.DataFrame) -> None:
    if len(strange := rows[rows["label"] == ""]):
        fault, remedy = corpus.kind.misspelt_control
        raise error_at(strange, f"The control {first_of(strange['given'])} {fault}.", remedy)
    if len(clashing := rows[rows.duplicated("item")]):
        cause = f"{first_of(clashing['markable'])} has two different controls."
        raise error_at(clashing, cause, f"Keep one control for each {corpus.kind.noun}.")


def _doubts(corpus: Corpus, rows: pd.DataFrame) -> list[Finding]:
    judgments, noun = corpus.judgments, corpus.kind.noun
    annotated = judgments.loc[judgments["mode"] == "annotation", "item"]
    return [
        *counted(
            "controls_unjudged",
            f"Controls on {noun}s that nobody annotated, which teach a fit nothing",
            rows.loc[~rows["item"].isin(annotated), "markable"],
        ),
        *counted(
            "gold_is_control",
            f"Gold labels that no score counts, because their {noun}s are controls",
            rows.loc[rows["item"].isin(corpus.gold_labels["item"]), "markable"],
        ),
    ]
