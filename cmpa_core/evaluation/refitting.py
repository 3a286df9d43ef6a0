"""The driver of the studies: it takes judgments away, refits the models and scores each fit."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.errors import ConvergenceWarning
from cmpa_core.core.findings import Finding
from cmpa_core.core.progress import Progress, steps
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation.gold import same_labels
from cmpa_core.evaluation.measures import Measures
from cmpa_core.model.arrays import Flags, Ints


class Fitter(Protocol):
    """The public `fit`, which lies above this package and so is handed in."""

    def __call__(self, corpus: Corpus, settings: Settings, *, progress: Progress) -> Analysis: ...


class Refit(NamedTuple):
    """One fit of a study: the `model`'s own, with `changes` to its settings.

    `keep` says which of the study's judgments it may see; without it, it sees the whole corpus.
    """

    model: str
    changes: Mapping[str, Any] = {}
    keep: Flags | None = None


class Pool(NamedTuple):
    """A corpus, and those of its judgments that a study keeps or hides."""

    corpus: Corpus
    judgments: pd.DataFrame

    def keeping(self, keep: Flags) -> Corpus:
        """The corpus with only these judgments. Its items keep their numbers."""
        return replace(self.corpus, judgments=self.judgments[keep].reset_index(drop=True))


@dataclass(frozen=True)
class Refitter:
    """What a study is given: each model's full fit, and the means to make and score others."""

    analyses: Mapping[str, Analysis]
    measures: Measures
    fit: Fitter
    progress: Progress

    def random(self) -> np.random.Generator:
        """A generator with the fits' own seed."""
        return np.random.default_rng(next(iter(self.analyses.values())).settings.seed)

    def run(self, plan: Sequence[Refit], pool: Pool | None = None) -> Iterator[Analysis]:
        """Make each fit of a plan in turn. The study's table says whether they converged."""
        for (model, changes, keep), part in steps(plan, self.progress):
            full = self.analyses[model]
            corpus = full.corpus if pool is None or keep is None else pool.keeping(keep)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                refitted = self.fit(corpus, replace(full.settings, **changes), progress=part)
            yield refitted

    def scores(self, analysis: Analysis) -> dict[str, Any]:
        """`agreement` with the labels of the model's full fit, and the scores that gold allows."""
        full = self.analyses[analysis.settings.model]
        classes = self.measures.class_scores(analysis).query("markables > 0")
        return {
            "converged": analysis.estimate.ending.converged,
            "agreement": same_labels(full, analysis).mean(),
            **self.measures.overall_scores(analysis),
            **{f"f1_{name}": f1 for name, f1 in classes[["class", "f1"]].to_numpy()},
        }


class Outcome(NamedTuple):
    """A study's table, with what it takes to put one `model`'s result into words.

    `measure` is the column to report: `accuracy`, or with too little gold `agreement`.
    """

    table: pd.DataFrame
    model: str
    corpus: Corpus
    measure: str


class Study(NamedTuple):
    """A question that refitting answers. `{noun}` in its texts is what an item is called."""

    title: str
    method: str
    run: Callable[[Refitter], pd.DataFrame]
    answer: Callable[[Outcome], Finding]


def used_judgments(analysis: Analysis, corpus: Corpus) -> Pool:
    """The judgments that a fit used, as `corpus` writes them, whatever the order of the input."""
    used = corpus.judgments.take(analysis.encoding.rows)
    order = ["item", "annotator", "mode", "label", "agree"]
    return Pool(corpus, used.sort_values(order, ignore_index=True))


def places(item: Ints, priority: np.ndarray) -> Ints:
    """Each entry's rank among those of its item, from 0, by ascending priority."""
    order = np.lexsort((priority, item))
    place = np.empty(len(item), np.int64)
    place[order] = np.arange(len(item)) - np.searchsorted(item[order], item[order])
    return place
