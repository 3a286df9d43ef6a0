"""`python -m benchmarks.robustness`: exits with 1, and says why, if `trials.failure` does."""

from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from benchmarks.robustness import trials
from benchmarks.robustness.crowds import Crowd, real_crowd, simulated_crowd

_SETS = Path(__file__).resolve().parents[3] / "shared" / "data" / "crowd"


def _changed(name: str, crowd: Crowd, draws: int, only: list[str]) -> list[dict[str, Any]]:
    wanted = {trials.UNCHANGED.kind, *only}
    changes = (each for each in trials.changes(crowd, draws) if not only or each.kind in wanted)
    return [trials.run_trial(name, crowd, change) for change in changes]


def _shape(name: str, draws: int) -> list[dict[str, Any]]:
    shape = trials.simulated_shapes()[name]
    crowds = (simulated_crowd(trials.seeded(name, draw), **shape) for draw in range(draws))
    as_simulated = trials.UNCHANGED._replace(kind="simulated shapes")
    return [trials.run_trial(name, crowd, as_simulated) for crowd in crowds]


def _table(rows: Iterable[list[dict[str, Any]]]) -> pd.DataFrame:
    return pd.DataFrame([row for part in rows for row in part])


def _show(title: str, table: pd.DataFrame) -> None:
    if len(table):
        print(f"{title}\n{table.to_string(float_format='{:.1f}'.format, na_rep='-')}\n")


def main(
    folder: Annotated[Path, typer.Argument(help="Sets with labels.csv and gold.csv.")] = _SETS,
    draws: Annotated[int, typer.Option(min=1, help="Of each change that involves chance.")] = 2,
    only: Annotated[list[str] | None, typer.Option(help="A change, as the table names it.")] = None,
    out: Annotated[Path | None, typer.Option(help="A CSV file for every trial.")] = None,
) -> None:
    """Put every set in FOLDER, and simulated crowds, through ordinary changes."""
    crowds = {path.parent.name: real_crowd(path.parent) for path in folder.glob("*/gold.csv")}
    if not crowds:
        print(f"No sets in {folder}, so only simulated crowds are tried.\n")
    for classes in (2, 5):
        name = f"simulated, {classes} classes"
        crowds[name] = simulated_crowd(trials.seeded(name), classes=classes, answers=5)
    crowds = dict(sorted(crowds.items(), key=lambda named: -len(named[1].answers)))
    shapes = trials.simulated_shapes() if not only or "simulated shapes" in only else {}
    rings = crowds if not only or "ring" in only else {}
    with ProcessPoolExecutor() as pool:
        changed = pool.map(partial(_changed, draws=draws, only=only or []), crowds, crowds.values())
        shaped = pool.map(partial(_shape, draws=draws), shapes)
        ringed = pd.DataFrame(pool.map(trials.ring_trial, rings, rings.values()))
        reviewed = pd.DataFrame(pool.map(trials.review_trial, rings, rings.values()))
        results = trials.with_floors(_table([*changed, *shaped]))
    if out:
        results.to_csv(out, index=False)
    results["in silence"] = results["missed"] & ~results["warned"]
    by_change = results.groupby("change", sort=False)
    means = by_change[["default", "majority", "mpa", "default F1", "majority F1"]].mean()
    counts = by_change[["missed", "in silence"]].sum()
    summary = pd.concat([by_change.size().rename("trials"), means, counts], axis=1)
    _show("Per cent right, F1 on the rare classes, and floors missed", summary)
    _show("Missed", results[results["missed"]].drop(columns=["missed", "in silence"]))
    _show("A ring that outnumbers the honest answers, per cent right", ringed)
    _show("The hardest items as controls, points gained on the others", reviewed)
    failure = trials.failure(results, draws)
    print(failure or "Passed: no more floors are missed than are allowed.")
    raise typer.Exit(int(bool(failure)))


if __name__ == "__main__":
    typer.run(main)
