"""Whether rare classes of anaphora are found, and whether other documents change ambiguity."""

from itertools import combinations
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from cmpa_core import Analysis, Corpus, fit, load


def crowd_with_rare_class(seed: int, name: str, *, misreaders: int = 0, items: int = 800) -> Corpus:
    """Simulated anaphora in which 2% of the markables are of the class `name`.

    Thirty people give six answers a markable. Even the best overlook that class a third of the
    time and say DN, and anyone may name it by a slip. The `misreaders`, who are of middling skill,
    also name it on four in five of their answers to one DN markable in ten.
    """
    rng = np.random.default_rng(seed)
    skill = np.linspace(0.97, 0.6, 30)
    truth = rng.choice(["DN", "DO(m0)", name], items, p=[0.49, 0.49, 0.02])
    who = rng.random((items, len(skill))).argsort(axis=1)[:, :6]
    overlooked = (truth == name)[:, None] & (rng.random(who.shape) > 0.7 * skill[who] ** 2)
    label = np.where(overlooked, "DN", truth[:, None])
    slip = rng.choice(["DN", "DO(m0)", "DO(m1)", name], who.shape, p=[0.4, 0.2, 0.25, 0.15])
    label = np.where(rng.random(who.shape) > skill[who], slip, label)
    tempting = (truth == "DN") & (rng.random(items) < 0.1)
    misled = tempting[:, None] & (who >= 15) & (who < 15 + misreaders)
    label = np.where(misled & (rng.random(who.shape) < 0.8), name, label)
    ids = np.array([f"m{each + 2}" for each in range(items)])
    answers = {"markable": ids.repeat(6), "annotator": who.ravel(), "label": label.ravel()}
    return load(pd.DataFrame(answers), gold=pd.DataFrame({"markable": ids, "label": truth}))


def scores(analysis: Analysis, name: str) -> dict[str, float]:
    """The accuracy, and the F1 on one class with its counts."""
    both = analysis.labels.merge(analysis.corpus.gold[["item", "label"]], on="item")
    named, true = both["label_x"] == name, both["label_y"] == name
    return {
        "accuracy": 100 * analysis.summary()["accuracy"],
        "true": true.sum(),
        "named": named.sum(),
        "F1": 200 * (named & true).sum() / max(named.sum() + true.sum(), 1),
    }


def _real(files: list[Path]) -> pd.DataFrame:
    rows = []
    for size in range(1, len(files) + 1):
        for some in combinations(files, size):
            analysis = fit(load(*some))
            several = (analysis.labels["readings"] > 1).groupby(analysis.labels["document"]).sum()
            rows.append(scores(analysis, "PR") | several.to_dict())
    return pd.DataFrame(rows)


def _simulated(name: str, misreaders: int, preset: str) -> "pd.Series[float]":
    crowds = (crowd_with_rare_class(seed, name, misreaders=misreaders) for seed in range(10))
    return pd.DataFrame(scores(fit(crowd, preset=preset), name) for crowd in crowds).mean()


def main(folders: Annotated[list[Path], typer.Argument(exists=True, file_okay=False)]) -> None:
    """FOLDERS hold a few Phrase Detectives documents, of which every subset is fitted."""
    real = _real([file for folder in folders for file in sorted(folder.glob("*.xml"))])
    print("Predicatives, and each document's markables with several readings")
    print(real.round(1).to_string(index=False, na_rep=""))
    designs = [(count, preset) for count in (0, 8) for preset in ("default", "paper")]
    table = pd.DataFrame({design: _simulated("NR", *design) for design in designs}).T
    print(f"\nA rare class in ten simulated crowds, by misreaders\n{table.round(1).to_string()}")


if __name__ == "__main__":
    typer.run(main)
