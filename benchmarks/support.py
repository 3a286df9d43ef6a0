"""How well support predicts further answers, and whether contested items are the hard ones."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from cmpa_core import fit, load
from cmpa_core.core.progress import silent
from cmpa_core.evaluation.measures import Measures
from cmpa_core.evaluation.prediction import further_answers
from cmpa_core.evaluation.refitting import Refitter

MOST_RATIO = 0.95
_LEAST_HIDDEN = 200  # answers; with fewer, a set's ratio is mostly luck


def crowd_with_hard_items(
    seed: int, *, accuracy: float, answers: int, hard: float, classes: int = 2, items: int = 500
) -> tuple[pd.DataFrame, set[str]]:
    """Simulated judgments, and the ids of the `hard` share of items, on which each annotator sees
    one of two classes by the toss of a coin. All other errors are independent."""
    rng = np.random.default_rng(seed)
    skill = rng.normal(accuracy, 0.06, 40).clip(0, 0.99)
    truth, is_hard = rng.integers(classes, size=items), rng.random(items) < hard
    annotator = rng.random((items, len(skill))).argsort(axis=1)[:, :answers]
    seen = truth[:, None] + (is_hard[:, None] & (rng.random(annotator.shape) < 0.5))
    slipped = rng.random(annotator.shape) > skill[annotator]
    label = (seen + slipped * rng.integers(1, classes, annotator.shape)) % classes
    table = pd.DataFrame(
        {
            "item": np.repeat(np.arange(items), answers).astype(str),
            "annotator": [f"w{each}" for each in annotator.ravel()],
            "label": [f"class {each}" for each in label.ravel()],
        }
    )
    return table, set(np.flatnonzero(is_hard).astype(str))


def _predictions(files: list[Path]) -> pd.DataFrame:
    rows = {
        path.parent.name: further_answers(
            Refitter({"community": fit(load(path))}, Measures(), fit, silent)
        )
        for path in files
    }
    table = pd.concat(rows).droplevel(1).drop(columns="model").infer_objects()
    return table[table["annotations"] >= _LEAST_HIDDEN]


def _contested(accuracy: float, answers: int, hard: float, classes: int) -> dict[str, float]:
    row = {"accuracy": accuracy, "answers": answers, "classes": classes}
    planted = found = wrongly = 0
    for seed in range(3):
        table, truth = crowd_with_hard_items(
            seed, accuracy=accuracy, answers=answers, hard=hard, classes=classes
        )
        listed = set(fit(load(table)).ambiguous(by="support")["markable"])
        planted += len(truth)
        found += len(listed & truth)
        wrongly += len(listed - truth)
    return row | {"hard items": planted, "listed": found, "others listed": wrongly}


def main(folders: Annotated[list[Path], typer.Argument(exists=True, file_okay=False)]) -> None:
    """Each of FOLDERS holds sets, each a folder with labels.csv. Exits with 1 on a miss."""
    sets = _predictions(sorted(path for folder in folders for path in folder.glob("*/labels.csv")))
    print(f"Brier scores on the answers beyond three\n{sets.round(3).to_string()}")
    print(f"Mean ratio: {sets['ratio'].mean():.3f}, and at most {MOST_RATIO} is allowed\n")
    noise = [(0.8, 5, 0.0, 2), (0.7, 10, 0.0, 2), (0.65, 6, 0.0, 2), (0.7, 8, 0.0, 4)]
    mixed = [(0.9, 6, 0.1, 2), (0.9, 10, 0.1, 2), (0.9, 20, 0.1, 2), (0.85, 10, 0.1, 4)]
    crowds = pd.DataFrame([_contested(*crowd) for crowd in noise + mixed])
    print(f"Contested items in 1,500 simulated ones\n{crowds.to_string(index=False)}")
    raise typer.Exit(int(sets["ratio"].mean() > MOST_RATIO))


if __name__ == "__main__":
    typer.run(main)
