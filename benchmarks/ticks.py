"""Labels and flags on CrowdTruth's medical relations: `python -m benchmarks.ticks FOLDER`.

The folder holds `labels.csv` (task, worker, label), `expert-options.csv` (task, option, right,
crowdtruth_score) and `spam-tags.csv` (worker, judgments, tagged_as_spam).
"""

import sys
from pathlib import Path

import pandas as pd

import cmpa_core as cmpa
from cmpa_core.analysis.wording import FLAG_NAMES
from cmpa_core.core.models import MODELS, general_models

_CROWDTRUTH_CUT = 0.6


def _row(name: str, experts: pd.DataFrame, chosen: "pd.Series[bool]") -> str:
    right = 100 * (chosen == experts["right"]).groupby(experts["option"]).mean()
    return f"| {name} | {right['causes']:.1f} | {right['treats']:.1f} | {right.mean():.1f} |"


def main(folder: Path) -> None:
    corpus = cmpa.load(folder / "labels.csv", label_type="multi")
    experts = pd.read_csv(folder / "expert-options.csv", dtype={"task": str})
    theirs = experts["crowdtruth_score"] >= _CROWDTRUTH_CUT
    print(_row(f"CrowdTruth's score, cut at {_CROWDTRUTH_CUT}", experts, theirs))
    fits = cmpa.evaluate(corpus).analyses
    for model in general_models():
        name = MODELS[model].heading
        options = fits[model].candidates.rename(columns={"markable": "task", "label": "option"})
        print(_row(name, experts, experts.merge(options, how="left")["probability"] > 0.5))
    tags = pd.read_csv(folder / "spam-tags.csv", index_col="worker")
    tagged = 2 * tags["tagged_as_spam"] >= tags["judgments"]
    flags = fits["community"].annotators.set_index("annotator")["flag"].reindex(tags.index)
    print()
    for flag, name in FLAG_NAMES.items():
        print(f"| {name} | {tagged[flags == flag].sum()} | {(~tagged)[flags == flag].sum()} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
