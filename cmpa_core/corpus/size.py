"""Refusing a corpus whose fit would need too much memory."""

import numpy as np
import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError


def check_candidates(judgments: pd.DataFrame, classes: int, noun: str, source: str | None) -> None:
    """Check the abilities, candidates and decisions of a corpus's finished `judgments`."""
    labels = len(judgments["label"].cat.categories)
    abilities = len(judgments["annotator"].cat.categories) * classes
    limits.check_limit(abilities, limits.MAX_ABILITIES, "annotators × classes", source)
    if labels <= limits.MAX_CANDIDATES and labels * len(judgments) <= limits.MAX_DECISIONS:
        return
    annotation = (judgments["mode"] == "annotation").to_numpy()
    items = judgments["item"].to_numpy()[annotation]
    annotations = np.bincount(items)
    validations = len(judgments) - len(items)
    at_most = int(annotations @ annotations) + validations
    if annotations.max() <= limits.MAX_CANDIDATES and at_most <= limits.MAX_DECISIONS:
        return
    codes = judgments["label"].cat.codes.to_numpy()[annotation]
    candidates = np.bincount(pd.unique(items.astype(np.int64) * labels + codes) // labels)
    if candidates.max() > limits.MAX_CANDIDATES:
        markable = judgments["markable"][judgments["item"] == candidates.argmax()].iloc[0]
        raise InputError(
            f"The {noun} {markable[:60]!r} was given {candidates.max():,} different labels, "
            f"more than the limit of {limits.MAX_CANDIDATES:,} candidates.",
            "If its id is used in several documents, add a column named document.",
            source,
        )
    decisions = int(annotations @ candidates) + validations
    unit = f"decisions (each annotation times its {noun}'s candidates)"
    limits.check_limit(decisions, limits.MAX_DECISIONS, unit, source)
