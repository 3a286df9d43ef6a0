"""How often the 90% intervals hold a simulated annotator's real ability, by workload."""

from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

from cmpa_core import Analysis, fit
from cmpa_core.api.simulating import simulate
from cmpa_core.simulation import Simulation

CROWDS: dict[str, dict[str, Any]] = {
    "anaphora": {},
    "2 classes": {"classes": 2, "validations": False},
    "4 classes": {"classes": 4, "validations": False},
}
WORKLOADS = {"light, under 30": 0, "30 to 299": 30, "heavy, 300 or more": 300}


def covered(simulation: Simulation, analysis: Analysis) -> pd.DataFrame:
    """One row for each annotator and class: whether the planted sensitivity is `covered`.

    Specificities are not planted; with two classes each is the other class's sensitivity.
    """
    rows, planted = analysis.abilities, simulation.annotators.set_index("annotator")
    planted = planted.filter(like="accuracy_")
    value = planted.to_numpy()[
        planted.index.get_indexer(pd.Index(rows["annotator"])),
        planted.columns.get_indexer(pd.Index("accuracy_" + rows["class"])),
    ]
    low, high = rows["sensitivity_low"], rows["sensitivity_high"]
    table = rows[["annotator", "class"]].assign(
        covered=(low <= value) & (value <= high), width=high - low
    )
    table = table.merge(analysis.annotators[["annotator", "judgments"]])
    edges = [*WORKLOADS.values(), np.inf]
    return table.assign(
        workload=pd.cut(table["judgments"], edges, right=False, labels=list(WORKLOADS))
    )


def main(
    markables: int = 3000,
    annotators: int = 300,
    seeds: Annotated[int, typer.Option(min=1)] = 10,
    model: str = "community",
) -> None:
    """Simulate crowds, fit them, and count the planted abilities inside their intervals."""
    tables = []
    for name, seed in product(CROWDS, range(seeds)):
        simulation = simulate(markables=markables, annotators=annotators, seed=seed, **CROWDS[name])
        tables.append(covered(simulation, fit(simulation.corpus, model=model)).assign(crowd=name))
    groups = pd.concat(tables).groupby(["crowd", "workload"])
    table = (100 * groups[["covered", "width"]].mean()).assign(intervals=groups.size())
    print(f"Coverage and mean width, %\n{table.round(1).to_string()}")


if __name__ == "__main__":
    typer.run(main)
