"""Accuracy on classification sets with gold, beside other methods: one setting for them all."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from benchmarks.robustness.crowds import real_crowd
from benchmarks.robustness.trials import majority_right
from cmpa_core import Analysis, InputError, fit, load
from cmpa_core.core.settings import Preset
from cmpa_core.evaluation.calibration import calibration

TABLE_1 = {"bluebird": 97, "rte": 746, "valence": 85, "temp": 435}
"""Items that CommunityMPA gets right in Table 1 of its paper."""


def items_right(analysis: Analysis) -> int:
    summary = analysis.summary()
    return round(float(summary["accuracy"] * summary["gold_markables"]))


def measure(folder: Path, preset: Preset, seed: int) -> dict[str, object]:
    """One set's figures. Only the scoring reads the gold."""
    corpus = load(folder / "labels.csv", gold=folder / "gold.csv")
    analysis = fit(corpus, preset=preset, seed=seed)
    errors = 100 * calibration(analysis).set_index("kind")["error"]
    in_table_1 = folder.name in TABLE_1
    return {
        "items": analysis.summary()["gold_markables"],
        "right": items_right(analysis),
        "preset paper": items_right(fit(corpus, preset="paper", seed=seed)) if in_table_1 else None,
        "Table 1": TABLE_1.get(folder.name),
        "majority": majority_right(real_crowd(folder)),
        "subtypes": analysis.estimate.ending.subtypes,
        "probability": errors["probability"],
        "confidence": errors["confidence"],
        "calibrated": errors.get("calibrated"),
    }


def beside_peers(ours: "pd.Series[float]", peers: Path) -> pd.DataFrame:
    """Per cent right by set and method. A method that lacks a set has no mean."""
    table = ours.to_frame("ours")
    if peers.is_file():
        theirs = 100 * pd.read_csv(peers).pivot(
            index="dataset", columns="method", values="accuracy"
        )
        table = table.join(theirs.assign(**{"best peer": theirs.max(axis=1)}))
    table.loc["mean"] = table.mean(skipna=False)
    return table


def main(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    preset: Preset = "default",
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """FOLDER holds a folder for each set, with labels.csv and gold.csv, and perhaps peers.csv."""
    names = sorted((path.parent.name for path in folder.glob("*/gold.csv")), key=str.lower)
    if not names:
        raise typer.BadParameter("No folder in it has a gold.csv.", param_hint="FOLDER")
    try:
        sets = pd.DataFrame([measure(folder / name, preset, seed) for name in names], index=names)
    except InputError as error:
        raise SystemExit(str(error)) from None
    accuracy = beside_peers(100 * sets["right"] / sets["items"], folder / "peers.csv")
    accuracy["majority, ties shared"] = sets["majority"]
    accuracy.loc["mean", "majority, ties shared"] = sets["majority"].mean()
    errors = sets[["probability", "confidence", "calibrated"]]
    tables = {
        "Per cent right": accuracy,
        "Items right": sets[["items", "right", "preset paper", "Table 1"]]
        .dropna()
        .astype(np.int64),
        "Calibration error, points": pd.concat([errors, errors.mean().to_frame("mean").T]),
    }
    for title, table in tables.items():
        if len(table):
            print(f"{title}\n{table.to_string(float_format='{:.2f}'.format, na_rep='-')}\n")
    print("Fitted with subtypes:", ", ".join(sets.index[sets["subtypes"]]) or "none")


if __name__ == "__main__":
    typer.run(main)
