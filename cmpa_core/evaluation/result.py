"""The models side by side: what the Quality page, the command and the API all show.

A kind of label that is not scored as plain classes are has a subclass of `Evaluation`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.wording import counted
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.models import MODELS
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation import calibration, gold, prediction, scarcity, stability
from cmpa_core.evaluation.gold import named, percent, rows_of
from cmpa_core.evaluation.measures import Measures
from cmpa_core.evaluation.refitting import Fitter, Outcome, Refitter, Study

STUDIES = {
    "subsampling": scarcity.SUBSAMPLING,
    "sparsity": scarcity.SPARSITY,
    "held_out": prediction.HELD_OUT,
    "seeds": stability.STABILITY,
    "support": prediction.SUPPORT,
}
CHAIN_COLUMNS = ["singletons", "metric", "recall", "precision", "f1"]
_MOST_CLASS_ROWS = 60
_MOST_MISTAKES = 10


class Section(NamedTuple):
    """A part of the printed evaluation: a title, sentences, a table, and lines to follow it.

    `formats` has a format string for each column of numbers that are not shares.
    """

    title: str
    findings: Sequence[Finding]
    table: pd.DataFrame | None = None
    after: Sequence[Finding | str] = ()
    formats: Mapping[str, str] = {}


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
    _fit: Fitter = field(repr=False)
    studies: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)

    further_tables: ClassVar[tuple[str, ...]] = ()
    _measures: ClassVar[Measures] = Measures()
    _offered: ClassVar[Mapping[str, Study]] = STUDIES
    _measure_names: ClassVar[Mapping[str, str]] = {"accuracy": "Accuracy"}
    _achievement: ClassVar[str] = "gives the gold label to {accuracy} of {items}"

    @property
    def corpus(self) -> Corpus:
        """The corpus that the models were fitted to."""
        return self.analyses["majority"].corpus

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """The share of labels that equal the gold, with a 95% bootstrap interval."""
        return self._for_each(self._measures.accuracy)

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """For a scale, in place of `accuracy`: the values' `correlation` with the gold, from `low`
        to `high` at 95%, their `rank_correlation`, their mean absolute `error` and their `rmse`."""
        return pd.DataFrame(columns=["model"])

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """For each pair of models, how often only one is right, and whether that could be luck."""
        marks = {model: self._measures.marks(each).ravel() for model, each in self.analyses.items()}
        return gold.comparisons({model: hits for model, hits in marks.items() if len(hits)})

    @cached_property
    def classes(self) -> pd.DataFrame:
        """Precision, recall and F1 by class."""
        return self._for_each(self._measures.class_scores)

    @cached_property
    def confusions(self) -> pd.DataFrame:
        """How many markables of each gold class were given each class."""
        return self._for_each(self._measures.confusions)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """The markables on which the models differ, with a column for each model."""
        return gold.differences(self.analyses)

    @cached_property
    def chains(self) -> pd.DataFrame:
        """Coreference scores against the gold chains, with and without singletons."""
        return self._for_each(lambda _: pd.DataFrame(columns=CHAIN_COLUMNS))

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
        """How each fit ended, apart from majority vote."""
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
        if name not in self._offered:
            cause = f"{name!r} is not a study{' for these labels' * (name in STUDIES)}."
            raise InputError(cause, f"Choose one of: {', '.join(self._offered)}.")
        if gold.inferred_labels(self.analyses["mpa"]).empty:
            noun = self.corpus.kind.noun
            cause = f"Every {noun} is a control, so there is no label to test."
            raise InputError(cause, "Give only some of the right answers as controls.")
        if name not in self.studies:
            refitter = Refitter(self.analyses, self._measures, self._fit, progress)
            self.studies[name] = self._offered[name].run(refitter)
        return self.studies[name].copy(deep=False)

    @property
    def questions(self) -> dict[str, Study]:
        """The studies that suit these labels, by name. Each has a `title` and a `method`."""
        noun = self.corpus.kind.noun
        return {
            name: study._replace(
                title=study.title.format(noun=noun), method=study.method.format(noun=noun)
            )
            for name, study in self._offered.items()
        }

    def finding(self, topic: str, model: str) -> Finding:
        """Say in a sentence or two what a table or a study shows.

        Args:
            topic: "headline", "differences", "convergence" or the name of a study, which is then
                run. With gold also "comparison", "weakest_class", "commonest_mistake",
                "confidence" and "correction", and for gold chains "chains".
            model: The model to speak of.

        Returns:
            The `text`, and a `code` for the outcome that does not change with the wording.
        """
        if topic in (topics := self._topics()):
            return topics[topic](model)
        table = self.study(topic)
        found = self._offered[topic].answer(Outcome(table, model, self.corpus, self._main_measure))
        if "converged" in table and not table["converged"].all():
            return replace(found, text=f"{found.text} Some of these fits did not converge.")
        return found

    def measure_names(self, table: pd.DataFrame) -> dict[str, str]:
        """Name the scores in a study's table.

        Args:
            table: From `study`.

        Returns:
            Each column of scores with its name in words, first the one that the finding reports.
        """
        names = {**self._measure_names, "agreement": "Labels unchanged"}
        for column in table.filter(regex="^f1_").columns:
            names[column] = f"F1 on {self.corpus.kind.class_name(column.removeprefix('f1_'))}"
        return {each: names[each] for each in (self._main_measure, *names) if each in table}

    def sections(self, model: str) -> list[Section]:
        """Lay the results out as `cmpa evaluate` prints them, with the studies so far.

        Args:
            model: The model to speak of.

        Returns:
            The parts that follow the headline, in order.
        """
        return [
            *self._gold_sections(model),
            Section("Convergence", [self._convergence_finding()]),
            *(
                Section(self.questions[name].title, [self.finding(name, model)], self._brief(table))
                for name, table in self.studies.items()
            ),
        ]

    def _gold_sections(self, model: str) -> list[Section]:
        if self.accuracy.empty:
            return []

        def say(*topics: str) -> list[Finding]:
            return [self.finding(topic, model) for topic in topics]

        classes = self.classes
        classes = rows_of(classes, model) if len(classes) > _MOST_CLASS_ROWS else classes
        mistakes = rows_of(self.confusions, model).query("not right")
        mistakes = mistakes.nlargest(_MOST_MISTAKES, "markables").drop(columns=["model", "right"])
        return [
            Section("Accuracy", say("comparison"), self.accuracy, [gold.TIES, *say("differences")]),
            Section("Classes", say("weakest_class"), classes),
            Section("Mistakes", say("commonest_mistake"), mistakes),
            Section("Confidence", say("confidence", "correction"), self.calibration),
        ]

    def _brief(self, study: pd.DataFrame) -> pd.DataFrame:
        """A study's table for printing: without the classes, of which there may be hundreds."""
        return study.filter(regex="^(?!f1_|converged$)")

    def _topics(self) -> dict[str, Callable[[str], Finding]]:
        return {
            "headline": self._headline,
            "comparison": lambda model: gold.comparison_finding(self.comparisons, model),
            "weakest_class": lambda model: gold.weakest_class(self.classes, model, self._spell),
            "commonest_mistake": lambda model: gold.commonest_mistake(
                self.confusions, model, self._spell_mistake
            ),
            "differences": lambda _: gold.differences_finding(
                len(self.differences), len(self.analyses["majority"].labels), self.corpus.kind.noun
            ),
            "confidence": lambda model: calibration.confidence_finding(
                self.calibration, self.reliability, model
            ),
            "correction": lambda model: calibration.correction_finding(self.calibration, model),
            "convergence": lambda _: self._convergence_finding(),
        }

    def _headline(self, model: str) -> Finding:
        corpus = self.corpus
        if self.accuracy.empty:
            used_up = corpus.gold["item"].isin(corpus.controls["item"]).any()
            besides = ", apart from controls" if used_up else ""
            return Finding(
                "gold_used_as_controls" if used_up else "no_gold",
                f"There are no known right answers (gold) to measure accuracy by{besides}. "
                f"{self.finding('differences', model)}",
            )
        own = rows_of(self.accuracy, model).to_dict("records")[0]
        low, high = percent(own["low"]), percent(own["high"])
        likely = f"between {low} and {high}" if own["low"] < 0.9995 else low
        items = counted(own["markables"], corpus.kind.noun)
        does = self._achievement.format(accuracy=percent(own["accuracy"]), items=items)
        text = f"{MODELS[model].heading} {does}. Allowing for luck, its true accuracy is {likely}."
        return Finding("accuracy", text)

    def _convergence_finding(self) -> Finding:
        *first, last = (
            f"{named(model)} {'settled' if converged else 'had not settled'} after "
            f"{counted(sweeps, 'pass', 'passes')}"
            for model, sweeps, converged in self.convergence.to_numpy()
        )
        ends = f"{', '.join(first)} and {last}" if first else last
        if self.convergence["converged"].all():
            return Finding(
                "converged", f"{ends} over the data, so more work would not change them."
            )
        text = (
            f"{ends} over the data. The figures of a fit that has not converged may still change."
        )
        return Finding("not_converged", text, "warning")

    def _spell(self, name: str) -> str:
        """A class inside a sentence."""
        return f"“{name}”"

    def _spell_mistake(self, given: str, wanted: str) -> str:
        return f"{self._spell(given)} where the gold is {self._spell(wanted)}"

    @property
    def _main_measure(self) -> str:
        """With very little gold, agreement with the full fit is more reliable than accuracy."""
        enough = (self.accuracy["markables"] >= calibration.LEAST_GOLD).any()
        return "accuracy" if enough else "agreement"

    def _for_each(self, compute: Callable[[Analysis], pd.DataFrame]) -> pd.DataFrame:
        tables = {model: compute(analysis) for model, analysis in self.analyses.items()}
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)
