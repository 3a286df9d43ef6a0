"""Parts of our own work, timed from inside: `python -m benchmarks.speed.probes NAME PATH...`."""

import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from lxml import etree
from scipy.sparse import csr_array

import cmpa_core as cmpa
from cmpa_core.analysis.encoding import encode
from cmpa_core.model.arrays import expand_runs
from cmpa_core.model.data.decisions import Decisions
from cmpa_core.model.driver import fit_model

_SWEEPS = 30


def _timed(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def fit(path: Path) -> float:
    corpus = cmpa.load(path)
    return _timed(lambda: cmpa.fit(corpus).labels)


def fit_ticks(path: Path) -> float:
    corpus = cmpa.load(path, label_type="multi")
    return _timed(lambda: cmpa.fit(corpus).labels)


def sweep(path: Path) -> float:
    """The median time between two sweeps of the published CommunityMPA."""
    settings = cmpa.Settings(preset="paper", max_sweeps=_SWEEPS)
    ends: list[float] = []

    def note(stage: str, done: float) -> None:
        if stage.startswith("Fitting CommunityMPA"):
            ends.append(perf_counter())

    encoding = encode(cmpa.load(path), settings)
    fit_model(encoding.decisions, settings, note)
    return float(np.median(np.diff(ends)))


def products(path: Path) -> float:
    """`A @ w` and `A.T @ phi`, where A has an entry for every decision."""
    matrix = _decision_matrix(encode(cmpa.load(path), cmpa.Settings(preset="paper")).decisions)
    phi, weights = (np.random.default_rng(0).random(size) for size in matrix.shape)
    return median(_timed(lambda: (matrix @ weights, matrix.T @ phi)) for _ in range(_SWEEPS))


def _decision_matrix(decisions: Decisions) -> csr_array:
    """A row for each candidate, and a column for each annotator, class, and yes or no."""
    candidates, votes = decisions.candidates, decisions.votes
    chosen, checks = votes.where(~votes.validation), votes.where(votes.validation)
    rivals, bounds = expand_runs(candidates.bounds, candidates.item[chosen.candidate])
    owner = np.repeat(np.arange(len(chosen.candidate)), np.diff(bounds))
    rows = np.concatenate([rivals, checks.candidate])
    who = np.concatenate([chosen.annotator[owner], checks.annotator])
    yes = np.concatenate([rivals == chosen.candidate[owner], checks.agree])
    columns = (who * candidates.n_classes + candidates.kind[rows]) * 2 + yes
    shape = (len(candidates), votes.n_annotators * candidates.n_classes * 2)
    return csr_array((np.ones(len(rows)), (rows.astype(np.int32), columns.astype(np.int32))), shape)


def load(folder: Path) -> float:
    return _timed(lambda: cmpa.load(folder))


def parse(folder: Path) -> float:
    return sum(_timed(lambda: etree.parse(path)) for path in folder.iterdir())  # noqa: B023


def first_load(workspace: Path, path: Path) -> float:
    return _timed(lambda: cmpa.Workspace(workspace).adopt(path, name="speed").fit().labels)


def reopen(workspace: Path) -> float:
    return _timed(lambda: cmpa.Workspace(workspace).open("speed").fit().labels)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*map(Path, sys.argv[2:])))
