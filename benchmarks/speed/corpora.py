"""Writes the simulated corpora: `python -m benchmarks.speed.corpora NAME PATH`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from cmpa_core.api.simulating import simulate
from cmpa_core.exports.delimited import write_csv
from cmpa_core.exports.simulated import write_simulation
from cmpa_core.simulation import Simulation

_COLUMNS = ["document", "markable", "annotator", "label", "mode", "agree", "time", "seconds"]


def paper_size(seed: int) -> Simulation:
    """A simulated crowd as large as that of Phrase Detectives 2, drawn with this `seed`."""
    return simulate(markables=108_000, annotators=1958, annotations_per_markable=10, seed=seed)


def classification(path: Path) -> None:
    made = simulate(
        markables=200_000,
        annotators=2000,
        annotations_per_markable=10,
        classes=4,
        validations=False,
    )
    table = made.corpus.judgments[["markable", "annotator", "label"]]
    with path.open("wb") as file:
        write_csv(table.set_axis(["task", "worker", "label"], axis=1), file)


def ungrouped(path: Path) -> None:
    """As large, but accuracy is drawn from Beta(6, 3), so that skill has no groups."""
    rng, items, annotators, answers, classes = np.random.default_rng(0), 200_000, 2000, 10, 4
    gaps = rng.integers(1, annotators // answers, (items, answers))  # nobody answers twice
    worker = (rng.integers(annotators, size=(items, 1)) + gaps.cumsum(axis=1)).ravel() % annotators
    task = np.arange(len(worker)) // answers
    truth = rng.integers(classes, size=items)[task]
    right = rng.random(len(worker)) < rng.beta(6, 3, annotators)[worker]
    label = np.where(right, truth, (truth + rng.integers(1, classes, len(worker))) % classes)
    numbers = {"task": task, "worker": worker, "label": label}
    table = pd.DataFrame({name: name + pd.Series(it).astype("str") for name, it in numbers.items()})
    with path.open("wb") as file:
        write_csv(table, file)


def anaphora(path: Path, times: int = 1) -> None:
    """`times` crowds of the paper's size, each with documents and players of its own."""
    with path.open("wb") as file:
        for seed in range(times):
            table = paper_size(seed).corpus.judgments[_COLUMNS].astype({"time": "M8[s]"})
            for name in ("document", "annotator"):
                table[name] = table[name].cat.rename_categories(f"{{}}{seed}".format)
            options = pyarrow.csv.WriteOptions(include_header=not seed)
            pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file, options)


def tenfold(path: Path) -> None:
    anaphora(path, 10)


def documents(path: Path) -> None:
    write_simulation(paper_size(0), path, "masxml")


def even_crowd(path: Path, *, annotators: int, answers_each: int, classes: int) -> None:
    """Five answers an item, from people who work equally much and are 60 to 95% right."""
    rng = np.random.default_rng(0)
    worker = np.concatenate([rng.permutation(annotators) for _ in range(answers_each)])
    task = np.arange(len(worker)) // 5
    truth = rng.integers(classes, size=task[-1] + 1)[task]
    right = rng.random(len(worker)) < rng.uniform(0.6, 0.95, annotators)[worker]
    label = np.where(right, truth, (truth + rng.integers(1, classes, len(worker))) % classes)
    pd.DataFrame({"task": task, "worker": worker, "label": label}).to_csv(path, index=False)


def ticks(path: Path, *, plain: bool) -> None:
    """200,000 answers on ten options; or, if `plain`, as many on ten classes."""
    made = simulate(
        markables=40_000,
        annotators=500,
        annotations_per_markable=5,
        classes=10,
        label_type="class" if plain else "multi",
        validations=False,
    )
    with path.open("wb") as file:
        write_csv(made.corpus.judgments[["markable", "annotator", "label"]], file)


MAKERS: dict[str, Callable[[Path], None]] = {
    **{make.__name__: make for make in (classification, ungrouped, anaphora, tenfold, documents)},
    "5000-annotators": partial(even_crowd, annotators=5000, answers_each=2, classes=4),
    "50000-annotators": partial(even_crowd, annotators=50_000, answers_each=2, classes=4),
    "ticks": partial(ticks, plain=False),
    "ticks-plain": partial(ticks, plain=True),
    "40-classes": partial(even_crowd, annotators=500, answers_each=100, classes=40),
    "400-classes": partial(even_crowd, annotators=500, answers_each=100, classes=400),
}

if __name__ == "__main__":
    MAKERS[sys.argv[1]](Path(sys.argv[2]))
