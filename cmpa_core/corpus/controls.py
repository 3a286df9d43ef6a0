"""Controls: answers that a fit takes as true, and that no score counts."""

from dataclasses import replace

import pandas as pd

from cmpa_core.corpus.columns import column, error_at, text_column
from cmpa_core.corpus.markables import attach_items
from cmpa_core.corpus.tables import Corpus
from cmpa_core.kinds.anaphora.labels import antecedents_of
from cmpa_core.kinds.ticks.notation import read_ticks

_SHOWN_CHARACTERS = 60


def with_controls(corpus: Corpus, raw: pd.DataFrame) -> Corpus:
    """The corpus with the controls that a reader handed over, and notes on doubtful ones.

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
    return with_known_labels(corpus, rows, *notes)


def with_known_labels(corpus: Corpus, answers: pd.DataFrame, *notes: str) -> Corpus:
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


def _unmatched_notes(corpus: Corpus, rows: pd.DataFrame) -> list[str]:
    """Notes on controls for unknown markables.

    They are not errors, since later exports may bring those markables.
    """
    unknown, noun = rows.loc[rows["item"] < 0, "markable"], corpus.kind.noun
    if unknown.empty:
        return []
    if len(unknown) < len(rows):
        return [f"Controls that name no {noun} of this corpus: {_some(unknown)}."]
    return [
        f"No control is used, because they name no {noun} of this corpus. They have ids such as "
        f"{unknown.iloc[0]!r}, and the judgments {corpus.markables['markable'].iloc[0]!r}. "
        f"Check the columns for the {noun} and the document."
    ]


def _refuse_misleading(corpus: Corpus, rows: pd.DataFrame) -> None:
    if len(strange := rows[rows["label"] == ""]):
        if corpus.kind.scale:
            cause = f"The control {_first(strange['given'])} is not on the scale."
            raise error_at(strange, cause, "Write the controls as the ratings are written.")
        cause = f"The control {_first(strange['given'])} is not an anaphoric label."
        raise error_at(strange, cause, "Write DN, NR, PR or DO(antecedent id).")
    if len(clashing := rows[rows.duplicated("item")]):
        cause = f"{_first(clashing['markable'])} has two different controls."
        raise error_at(clashing, cause, f"Keep one control for each {corpus.kind.noun}.")
    classes = corpus.judgments["label"].cat.categories.to_series()
    if len(rows) and corpus.kind.open_classes and _unused(corpus, rows).all():
        cause = (
            f"The controls share no label with the judgments: they have {_first(rows['label'])}, "
            f"and the judgments such labels as {_first(classes)}."
        )
        raise error_at(rows, cause, "Write the controls with the labels that the annotators used.")


def _doubts(corpus: Corpus, rows: pd.DataFrame) -> list[str]:
    judgments, noun = corpus.judgments, corpus.kind.noun
    annotated = judgments.loc[judgments["mode"] == "annotation", "item"]
    doubts = {
        f"Controls on {noun}s that nobody annotated, which teach a fit nothing": rows.loc[
            ~rows["item"].isin(annotated), "markable"
        ],
        f"Gold labels that no score counts, because their {noun}s are controls": rows.loc[
            rows["item"].isin(corpus.gold_labels["item"]), "markable"
        ],
    }
    if corpus.kind.has_chains:
        links = rows.assign(markable=rows["label"].map(antecedents_of)).explode("markable").dropna()
        dangling = links.loc[corpus.find_items(links) < 0, "label"]
        doubts["Links of controls to a markable that their document lacks"] = dangling
    else:
        unused = rows.loc[_unused(corpus, rows), "label"]
        doubts["Controls with a label that no annotator used"] = unused
    return [f"{doubt}: {_some(cases)}." for doubt, cases in doubts.items() if len(cases)]


def _unused(corpus: Corpus, rows: pd.DataFrame) -> "pd.Series[bool]":
    """Which controls have a label, or an option, that no annotator used."""
    if corpus.kind.by_option:
        used = {*corpus.kind.options_with(pd.Index([]))}
        return rows["label"].map(lambda label: not used.issuperset(read_ticks(label))).astype(bool)
    return ~rows["label"].isin(corpus.judgments["label"].cat.categories)


def _some(values: "pd.Series[str]") -> str:
    return f"{len(values):,}, such as {_first(values)}"


def _first(values: "pd.Series[str]") -> str:
    return repr(values.iloc[0][:_SHOWN_CHARACTERS])
