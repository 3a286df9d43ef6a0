"""What the tests that refit have in common."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from cmpa_core.analysis.result import Analysis
from cmpa_core.api.fitting import fit
from cmpa_core.core.errors import ConvergenceWarning
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation import labels
from cmpa_core.kinds.anaphora.scores import chain_scores

Step = TypeVar("Step")


def steps(plan: Sequence[Step], progress: Progress) -> Iterator[tuple[Step, Progress]]:
    """Each fit of a plan, with its part of the progress."""
    for number, step in enumerate(plan):

        def part(stage: str, done: float, number: int = number) -> None:
            progress(f"Fit {number + 1} of {len(plan)}: {stage}", (number + done) / len(plan))

        yield step, part


def refit(
    like: Analysis, progress: Progress, corpus: Corpus | None = None, **changes: Any
) -> Analysis:
    """A fit with the same settings but for these. The tables say whether it converged."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return fit(corpus or like.corpus, like.settings, progress=progress, **changes)


def measures(analysis: Analysis, full: Analysis) -> dict[str, Any]:
    """`agreement` with the labels of the `full` fit, and whichever scores the gold allows."""
    found: dict[str, Any] = {
        "converged": analysis.estimate.ending.converged,
        "agreement": labels.same_labels(full, analysis).mean(),
    }
    for accuracy in labels.accuracy(analysis)["accuracy"]:
        found["accuracy"] = accuracy
    chains = chain_scores(analysis).query("metric == 'conll'")
    for kept, f1 in zip(chains["singletons"], chains["f1"], strict=True):
        found["conll" if kept else "conll_no_singletons"] = f1
    classes = labels.class_scores(analysis).query("markables > 0")
    return found | {f"f1_{kind}": f1 for kind, f1 in classes[["class", "f1"]].to_numpy()}
