"""The labels of a plain classification: one spelling for each class, and no free text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.corpus.columns import recode
from cmpa_core.corpus.guessing import separator_advice
from cmpa_core.corpus.kind import LabelKind, Parsed

_FEW_CLASSES = 50
_SENTENCE_CHARACTERS = 60
_SHOWN = 5


class Classes(LabelKind):
    """Each item has exactly one class, which may be any text."""

    name = "class"
    one_true_label = True
    noun = "item"

    def parse_answers(self, rows: pd.DataFrame, source: str | None) -> Parsed:
        labels, notes = unify_spellings(pd.Categorical(rows["label"]))
        refuse_free_text(labels, source)
        return Parsed(rows.assign(label=labels), notes)

    def parse_gold(self, rows: pd.DataFrame, known: pd.Index) -> Parsed:
        spelled = pd.Categorical(rows["label"])
        labels = self.spell(pd.Series(spelled.categories, dtype="str"), known)
        rows = rows.assign(label=recode(spelled.codes, labels))
        if unused := sorted(set(labels) - set(known) - {""}):
            example = f"{len(unused):,}, such as {unused[0][:_SENTENCE_CHARACTERS]!r}"
            return Parsed(rows, [f"Gold classes that no annotator used: {example}."])
        return Parsed(rows)

    def spell(self, labels: "pd.Series[str]", known: pd.Index) -> "pd.Series[str]":
        return respell(labels, pd.Series(known, dtype="str"))

    def parse_verdict(self, labels: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
        given = pd.Series(labels, dtype="str")
        respelled = self.spell(given, pd.Index(known))
        return tuple(dict.fromkeys(given.where(given.isin(known), respelled)))


def unify_spellings(labels: pd.Categorical) -> tuple[pd.Categorical, list[str]]:
    """Merge spellings of one class, such as `Cat` and `cat`, into the commonest.

    Args:
        labels: The label of each judgment.

    Returns:
        The merged labels, and notes for the receipt on what was merged.
    """
    spellings = pd.Series(labels.categories, dtype="str")
    uses = np.bincount(labels.codes, minlength=len(spellings))
    chosen = respell(spellings, spellings.iloc[np.argsort(-uses, kind="stable")])
    changed = spellings.index[spellings != chosen]
    notes = [f"The label {spellings[at]!r} was read as {chosen[at]!r}." for at in changed[:_SHOWN]]
    if len(changed) > _SHOWN:
        notes.append(f"{len(changed) - _SHOWN:,} more spellings of labels were merged likewise.")
    return recode(labels.codes, chosen), notes


def respell(labels: "pd.Series[str]", preferred: "pd.Series[str]") -> "pd.Series[str]":
    """Give each class one spelling.

    Args:
        labels: The labels to respell.
        preferred: The spellings to use; of several for one class, the first.

    Returns:
        The labels under the same index. A class that is not in `preferred` takes its first
            spelling in `labels`.
    """
    known = pd.concat([preferred, labels], ignore_index=True)
    first = known.groupby(_class_key(known)).transform("first")
    return first.iloc[len(preferred) :].set_axis(labels.index)


def refuse_free_text(labels: pd.Categorical, source: str | None) -> None:
    """Refuse a label column that seems to hold free text rather than classes.

    Args:
        labels: The label of each judgment.
        source: The file to name in the error, if any.

    Raises:
        InputError: If there are many different labels, and they hardly repeat, are as long as
            sentences, or are more than `limits.MAX_CLASSES`.
    """
    classes = len(labels.categories)
    if classes <= _FEW_CLASSES:
        return
    leaves = labels.categories.str.replace(r".* > ", "", regex=True)  # of paths in a taxonomy
    wordy = np.median(leaves.str.len()) > _SENTENCE_CHARACTERS
    if wordy or 2 * classes > len(labels) or classes > limits.MAX_CLASSES:
        raise InputError(
            f"There are {classes:,} different labels in {len(labels):,} judgments, such as "
            f"{str(labels[0])[:_SENTENCE_CHARACTERS]!r}: the label column may hold free text.",
            f"Choose a column of classes as the label; up to {limits.MAX_CLASSES:,} are accepted. "
            f"{separator_advice(labels.categories)}".strip(),
            source,
        )


def _class_key(labels: "pd.Series[str]") -> "pd.Series[str]":
    """A label without its case, odd spaces, a word's full stop, or a whole number's `.0`.

    A decimal comma becomes a point, unless the commas list options, as in `1,2,4`. `1,000` stays,
    since it may be a thousand.
    """
    lower = labels.str.normalize("NFKC").str.lower().str.replace(r"\s+", " ", regex=True)
    lower = lower.str.replace(r"([a-z]{2})\.$", r"\1", regex=True)
    if not lower.str.contains(r"^\d+,\d+,\d").any():
        lower = lower.str.replace(r"^([-+]?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", regex=True)
    return lower.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
