"""Dawid-Skene (iBCC), cBCC and hcBCC on classification sets with gold, beside the paper's table."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from cmpa_core import fit, load

TABLE_1 = {
    "ibcc": {"bluebird": 97, "rte": 743, "valence": 85, "temp": 436},
    "cbcc": {"bluebird": 96, "rte": 745, "valence": 88, "temp": 436},
    "hcbcc": {"bluebird": 96, "rte": 745, "valence": 89, "temp": 436},
}
"""Items right in Table 1 of the CommunityMPA paper, which has them from Moreno et al. (2015)."""
MOST_APART = 4


def measure(folder: Path) -> list[dict[str, object]]:
    """One set's figures, a row for each model."""
    corpus, rows = load(folder / "labels.csv", gold=folder / "gold.csv"), []
    for model, published in TABLE_1.items():
        summary = fit(corpus, model=model).summary()
        rows.append(
            {
                "set": folder.name,
                "model": model,
                "per cent": 100 * summary["accuracy"],
                "right": round(summary["accuracy"] * summary["gold_markables"]),
                "Table 1": published.get(folder.name),
            }
        )
    return rows


def main(folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)]) -> None:
    """FOLDER holds a folder for each set, with labels.csv and gold.csv. Exits with 1 if a model is
    more than four items from Table 1."""
    sets = sorted(path.parent for path in folder.glob("*/gold.csv"))
    if not sets:
        raise typer.BadParameter("No folder in it has a gold.csv.", param_hint="FOLDER")
    table = pd.DataFrame([row for each in sets for row in measure(each)])
    accuracy = table.pivot(index="set", columns="model", values="per cent")[list(TABLE_1)]
    accuracy.loc["mean"] = accuracy.mean()
    published = table.dropna().drop(columns="per cent").astype({"Table 1": int})
    print(f"Per cent right\n{accuracy.round(1)}\n\nItems right\n{published.to_string(index=False)}")
    raise typer.Exit(int(((published["right"] - published["Table 1"]).abs() > MOST_APART).any()))


if __name__ == "__main__":
    typer.run(main)
