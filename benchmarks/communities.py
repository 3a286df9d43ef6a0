"""How far communities hold from seed to seed, against a planted truth, and with less data."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

from cmpa_core import Analysis, Corpus, fit, load, simulate
from cmpa_core.analysis.membership import FIRM_MEMBERSHIP
from cmpa_core.core.settings import Preset
from cmpa_core.evaluation.stability import LEAST_ANNOTATIONS, SEEDS, adjusted_rand

SIMULATED: dict[str, dict[str, Any]] = {
    "simulated anaphora": {},
    "simulated, 4 classes": {"classes": 4, "validations": False},
    "simulated, 2 classes": {"classes": 2, "validations": False},
}
KEPT = 0.8
"""The share of the markables that a refit with less data keeps."""


def agreement(corpus: Corpus, preset: Preset, planted: pd.DataFrame | None) -> dict[str, object]:
    """Adjusted Rand indices over the annotators who are busy enough."""
    fits = [fit(corpus, preset=preset, seed=seed).annotators for seed in range(SEEDS)]
    busy = fits[0]["annotations"] >= LEAST_ANNOTATIONS
    homes = [table.loc[busy, "community"].to_numpy() for table in fits]
    row = {
        "annotators": busy.sum(),
        "communities": " ".join(str(table["community"].nunique()) for table in fits),
        "between seeds": np.mean([adjusted_rand(*pair) for pair in combinations(homes, 2)]),
    }
    if planted is not None:
        truth = planted.set_index("annotator")["community"][fits[0].loc[busy, "annotator"]]
        row["with planted"] = np.mean([adjusted_rand(home, truth.to_numpy()) for home in homes])
    return row


def with_less_data(analysis: Analysis) -> Iterator[pd.DataFrame]:
    """For each refit on part of the markables, a row an annotator: their community's best
    `overlap` (Jaccard) with a new one, and whether they `stayed` with it."""
    corpus, before = analysis.corpus, analysis.annotators.set_index("annotator")
    firm = analysis.communities.groupby("community")["firm"].first()
    for seed in range(SEEDS):
        hidden = np.random.default_rng(seed).random(len(corpus.markables)) > KEPT
        markables = corpus.markables.assign(hidden=corpus.markables["hidden"] | hidden)
        refit = fit(replace(corpus, markables=markables), analysis.settings, seed=seed)
        new = refit.annotators.set_index("annotator")["community"]
        old = before["community"][new.index]
        both = pd.crosstab(old, new)
        overlap = both / (np.add.outer(both.sum(axis=1).to_numpy(), both.sum().to_numpy()) - both)
        yield before.loc[new.index].assign(
            firm=old.map(firm),
            overlap=old.map(overlap.max(axis=1)),
            stayed=new == old.map(overlap.idxmax(axis=1)),
        )


def main(
    inputs: Annotated[list[Path], typer.Argument(exists=True)],
    preset: Preset = "default",
    markables: int = 10_000,
    annotators: int = 300,
) -> None:
    """Each of INPUTS is one real corpus. The simulated crowds have the given size."""
    corpora = {str(path): load(path) for path in inputs}
    rows = {name: agreement(corpus, preset, None) for name, corpus in corpora.items()}
    for name, options in SIMULATED.items():
        crowd = simulate(markables=markables, annotators=annotators, **options)
        rows[name] = agreement(crowd.corpus, preset, crowd.annotators)
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.to_string(float_format="{:.2f}".format, na_rep="-"))

    analyses = {name: fit(corpus, preset=preset) for name, corpus in corpora.items()}
    refits = [
        refit.assign(corpus=name)
        for name, analysis in analyses.items()
        if analysis.communities["community"].nunique() > 1
        for refit in with_less_data(analysis)
    ]
    if refits:
        members = pd.concat(refits)
        groups = members.groupby(["firm", "corpus", "community"])["overlap"].mean()
        print(f"\nReal corpora, refitted on {KEPT:.0%} of the markables\nOverlap of communities")
        print(groups.groupby("firm").agg(["mean", "min", "size"]).round(2))
        sure = (members["membership"] >= FIRM_MEMBERSHIP).rename("firm")
        print(
            f"Annotators who stayed\n{members.groupby(sure)['stayed'].mean().round(2).to_string()}"
        )


if __name__ == "__main__":
    typer.run(main)
