"""Refusing a corpus whose fit would need too much memory."""

import numpy as np
import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.corpus.kind_lookup import LabelKind


def check_size(judgments: pd.DataFrame, kind: LabelKind, source: str | None) -> None:
    """Check the abilities, candidates and decisions of a corpus's finished `judgments`."""
    if kind.scale:  # a fit of ratings has no abilities by class, and no decisions on rivals
        return
    labels = len(judgments["label"].cat.categories)
    options = len(kind.options_with(pd.Index([])))
    unit = "decisions (answers × options)"
    limits.check_limit(options * len(judgments), limits.MAX_TICK_DECISIONS, unit, source)
    classes = len(kind.fixed_classes) or options or labels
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
            f"The {kind.noun} {markable[:60]!r} was given {candidates.max():,} different labels, "
            f"more than the limit of {limits.MAX_CANDIDATES:,} candidates.",
            "If its id is used in several documents, add a column named document.",
            source,
        )
    decisions = int(annotations @ candidates) + validations
    unit = f"decisions (each annotation times its {kind.noun}'s candidates)"
    limits.check_limit(decisions, limits.MAX_DECISIONS, unit, source)
