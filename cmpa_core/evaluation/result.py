"""The three models side by side: what the Evaluation page, the command and the API all show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.api.fitting import fit
from cmpa_core.core.errors import InputError
from cmpa_core.core.models import MODELS
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.core.progress import Progress, silent
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation import calibration, labels, prediction, scarcity
from cmpa_core.evaluation.further_answers import further_answers
from cmpa_core.evaluation.refitting import steps
from cmpa_core.evaluation.stability import stability
from cmpa_core.kinds.anaphora.scores import chain_scores
from cmpa_core.variants import scale_variant

STUDIES: dict[str, Callable[[Mapping[str, Analysis], Progress], pd.DataFrame]] = {
    "subsampling": scarcity.subsampling,
    "sparsity": scarcity.sparsity,
    "held_out": prediction.held_out,
    "seeds": stability,
    "support": further_answers,
}


@scale_variant("kinds.ratings.scores")
def studies_for(
    corpus: Corpus,
) -> dict[str, Callable[[Mapping[str, Analysis], Progress], pd.DataFrame]]:
    """The studies that suit the corpus's kind of label."""
    return STUDIES


@scale_variant("kinds.ratings.scores")
def rating_scores(evaluation: "Evaluation") -> pd.DataFrame:
    """`Evaluation.ratings`, which is empty where there is no scale."""
    return pd.DataFrame(columns=["model"])


@dataclass(frozen=True, eq=False)
class Evaluation(OwnCopies):
    """A comparison of the models on one corpus, from `evaluate`.

    Each table is computed on first use, and changing one changes only your copy. A table that needs
    gold has no rows without it. Only the fits are scored, never people's verdicts.

    Attributes:
        analyses: Each model's fit, by the model's name.
        studies: The results of `study` so far, by name.
    """

    analyses: Mapping[str, Analysis] = field(repr=False)
    studies: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)

    @property
    def corpus(self) -> Corpus:
        """The corpus that the models were fitted to."""
        return self.analyses["majority"].corpus

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """The share of labels that equal the gold, with a 95% bootstrap interval."""
        return self._for_each(labels.accuracy)

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """For a scale, in place of `accuracy`: the values' `correlation` with the gold, from `low`
        to `high` at 95%, their `rank_correlation`, their mean absolute `error` and their `rmse`."""
        return rating_scores(self)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """For each pair of models, how often only one is right, and whether that could be luck."""
        marks = {model: labels.marks(each) for model, each in self.analyses.items()}
        return labels.comparisons({model: hits for model, hits in marks.items() if len(hits)})

    @cached_property
    def classes(self) -> pd.DataFrame:
        """Precision, recall and F1 by class."""
        return self._for_each(labels.class_scores)

    @cached_property
    def confusions(self) -> pd.DataFrame:
        """How many markables of each gold class were given each class."""
        return self._for_each(labels.confusions)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """The markables on which the models differ, with a column for each model."""
        return labels.differences(self.analyses)

    @cached_property
    def chains(self) -> pd.DataFrame:
        """Coreference scores against the gold chains, with and without singletons."""
        return self._for_each(chain_scores)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """How far each kind of confidence is from how often its labels are right."""
        return self._for_each(calibration.calibration)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """The accuracy in each band of confidence."""
        return self._for_each(calibration.reliability)

    @cached_property
    def calibrated(self) -> pd.DataFrame:
        """Every label, with the model's `confidence` and one `calibrated` on the gold."""
        shown = ["item", "document", "markable", "label", "confidence"]
        table = self._for_each(
            lambda each: each.labels[shown].assign(calibrated=calibration.calibrated(each))
        )
        return table.dropna(subset="calibrated")

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """How the fits of MPA and CommunityMPA ended."""
        ends = {
            name: each.estimate.ending
            for name, each in self.analyses.items()
            if each.model.abilities
        }
        rows = [(model, len(end.trace), end.converged) for model, end in ends.items()]
        return pd.DataFrame(rows, columns=["model", "sweeps", "converged"])

    def study(self, name: str, *, progress: Progress = silent) -> pd.DataFrame:
        """Run a test that refits the models many times. A second call reuses the result.

        Args:
            name: "subsampling" (fewer annotations for each markable), "sparsity" (less work from
                each annotator), "held_out" (predicting judgments that the fit did not see), "seeds"
                (whether other random starts agree) or "support" (predicting further answers from
                three for each markable).
            progress: Called with the name of each stage and the share that is done, from 0 to 1.

        Returns:
            The study's table.

        Raises:
            InputError: If the name is unknown, or the corpus does not allow the study.
        """
        if name not in (studies := studies_for(self.corpus)):
            cause = f"{name!r} is not a study{' for these labels' * (name in STUDIES)}."
            raise InputError(cause, f"Choose one of: {', '.join(studies)}.")
        if labels.inferred_labels(self.analyses["mpa"]).empty:
            noun = self.analyses["mpa"].corpus.kind.noun
            cause = f"Every {noun} is a control, so there is no label to test."
            raise InputError(cause, "Give only some of the right answers as controls.")
        if name not in self.studies:
            self.studies[name] = studies[name](self.analyses, progress)
        return self.studies[name].copy(deep=False)

    def _for_each(self, compute: Callable[[Analysis], pd.DataFrame]) -> pd.DataFrame:
        tables = {model: compute(analysis) for model, analysis in self.analyses.items()}
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def evaluate(
    corpus: Corpus,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **changes: Any,
) -> Evaluation:
    """Fit majority vote, MPA and CommunityMPA to one corpus, to compare them.

    Args:
        corpus: The judgments, from `load`. Most of the comparisons need it to have gold.
        settings: As for `fit`, except that `model` is ignored.
        progress: Called with the name of each stage and the share that is done, from 0 to 1.
        **changes: Any field of `Settings`.

    Returns:
        The fits, and the tables that compare them.

    Raises:
        InputError: If a setting is invalid, or the settings leave no annotation to fit.

    Examples:
        >>> import cmpa_core as cmpa
        >>> corpus = cmpa.simulate(markables=40, annotators=6, classes=2).corpus
        >>> cmpa.evaluate(corpus).accuracy["model"].tolist()
        ['majority', 'mpa', 'community']
    """
    settings = replace(settings or Settings(), **changes)
    return Evaluation(
        {
            model: fit(corpus, settings, progress=part, model=model)
            for model, part in steps(list(MODELS), progress)
        }
    )
