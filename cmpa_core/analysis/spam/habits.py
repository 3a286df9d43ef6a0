"""Answers that can be given without reading: one class, or a link to the nearest markable."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.model.arrays import Flags, Ints


def link_classes(fitted: Fitted) -> Flags:
    """(K,) which classes are links. Always giving such a class is not one constant answer."""
    return np.asarray(fitted.corpus.kind.has_chains & (fitted.encoding.classes == "DO"))


def habit_of_candidates(fitted: Fitted) -> Ints:
    """(N,) each candidate's class, or K where it links to the nearest markable."""
    candidates = fitted.encoding.decisions.candidates
    if not fitted.corpus.kind.has_chains:
        return candidates.kind
    markables = fitted.corpus.markables
    ids, names = pd.factorize(markables["markable"])
    link_to = fitted.encoding.labels.get_indexer("DO(" + names + ")")[ids]
    items = fitted.encoding.items[candidates.item]
    nearest = np.zeros(len(candidates), bool)
    for before in _nearest_markables(markables):
        nearest |= np.where(before >= 0, link_to[before], -1)[items] == candidates.label
    return np.where(nearest, candidates.n_classes, candidates.kind)


def _nearest_markables(markables: pd.DataFrame) -> list[Ints]:
    """Each item's nearest visible markable in its document, or -1, by two definitions.

    The first is the last markable to start before the item. The second is the outermost of those
    that end last before it starts. Without token positions, only the first is given, by the order
    of the ids.
    """
    document = pd.factorize(markables["document"])[0].astype(np.int64)
    start, end = (markables[name].to_numpy(np.int64) for name in ("start", "end"))
    visible = np.flatnonzero(~markables["hidden"].to_numpy())
    previous = np.append(visible, -1)[np.searchsorted(visible, np.arange(len(document))) - 1]

    width = end.max() + 2
    placed = visible[start[visible] >= 0][::-1]
    placed = placed[np.argsort((document * width + end)[placed], kind="stable")]
    stop = np.searchsorted((document * width + end)[placed], document * width + start)
    ended = np.append(placed, -1)[stop - 1]
    return [np.where(document[before] == document, before, -1) for before in (previous, ended)]
