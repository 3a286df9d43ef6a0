"""Copies of a corpus with some judgments taken away."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.corpus import Corpus, Receipt
from cmpa_core.kinds.anaphora.team_chains import from_chain_files, with_common_links
from cmpa_core.model.arrays import Flags, Floats, Ints


def used_judgments(analysis: Analysis) -> pd.DataFrame:
    """The judgments that a fit used, in an order that the order of the input does not affect."""
    used = analysis.corpus.judgments.take(analysis.encoding.rows)
    return used.sort_values(["item", "annotator", "mode", "label", "agree"], ignore_index=True)


def comparable_judgments(analysis: Analysis) -> tuple[Corpus, pd.DataFrame]:
    """The corpus and `used_judgments`, for a test that hides some of them.

    Hidden and seen links of chain files must be in the same terms, so they are restated once.
    """
    corpus = analysis.corpus
    if analysis.settings.preset != "paper" and from_chain_files(corpus).any():
        corpus = replace(with_common_links(corpus, analysis.encoding.rows), receipt=Receipt())
    return corpus, used_judgments(
        replace(analysis, estimate=replace(analysis.estimate, corpus=corpus))
    )


def keeping(corpus: Corpus, judgments: pd.DataFrame, keep: Flags) -> Corpus:
    """The corpus with only these judgments. Its items keep their numbers."""
    return replace(corpus, judgments=judgments[keep].reset_index(drop=True))


def places(item: Ints, priority: np.ndarray) -> Ints:
    """Each entry's rank among those of its item, from 0, by ascending priority."""
    order = np.lexsort((priority, item))
    place = np.empty(len(item), np.int64)
    place[order] = np.arange(len(item)) - np.searchsorted(item[order], item[order])
    return place


def lots(corpus: Corpus, judgments: pd.DataFrame, rng: np.random.Generator) -> Floats:
    """A random number for each judgment, to choose which are kept.

    The judgments of one document in a chain file share a number, since a chain with some links
    removed is not what its annotator marked.
    """
    drawn = rng.random(len(judgments))
    if not from_chain_files(corpus).all():
        return drawn
    return drawn[judgments.groupby(["document", "annotator"], observed=True).ngroup().to_numpy()]
