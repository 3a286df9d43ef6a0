"""`cmpa evaluate`: how far the models can be trusted on a corpus."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from cmpa_core import evaluation as scoring
from cmpa_core.cli import inputs, terminal
from cmpa_core.cli.options import Fitting, OptionalPaths, Place, Reading
from cmpa_core.cli.tabulate import MOST_ROWS, report_table
from cmpa_core.core.errors import ConvergenceWarning, InputError
from cmpa_core.evaluation import Evaluation, headlines, study_headlines
from cmpa_core.exports.evaluation import EVALUATION_FILES, figures_of, write_evaluation
from cmpa_core.exports.folder import check_destination, check_not_overwritten
from cmpa_core.kinds.anaphora.metrics import METRIC_NAMES
from cmpa_core.kinds.ratings import scores as ratings
from cmpa_core.project.learned_controls import lessons_of, with_learned_controls
from cmpa_core.project.switches import ruled_settings

_FORMATS = {"judgments": "{:.1f}", "brier": "{:.3f}", "p_value": "{:.2g}"}
_FORMATS |= {"community_agreement": "{:.2f}", "brier_of_shares": "{:.3f}", "ratio": "{:.3f}"}


def _flag(name: str, does: str) -> Any:
    return typer.Option(name, help=does)


@dataclass(frozen=True)
class Studies:
    """The tests that refit many times, under the names that `Evaluation.study` takes."""

    subsampling: Annotated[
        bool, _flag("--subsampling", "Refit on fewer judgments for each markable.")
    ] = False
    sparsity: Annotated[
        bool, _flag("--sparsity", "Refit with workloads split at 5, 10, 20 and 40.")
    ] = False
    held_out: Annotated[bool, _flag("--held-out", "Predict hidden annotations.")] = False
    seeds: Annotated[bool, _flag("--seeds", "Compare the fits from five seeds.")] = False
    support: Annotated[bool, _flag("--support", "Predict further answers from three.")] = False


def evaluate(
    paths: OptionalPaths = None,
    *,
    studies: Studies,
    everything: Annotated[bool, _flag("--all", "Run the five tests above.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write every table as CSV.")
    ] = None,
    as_json: Annotated[bool, _flag("--json", "Print the scores as JSON, from 0 to 1.")] = False,
    place: Place,
    fitting: Fitting,
    reading: Reading,
) -> None:
    """Score the three models against gold, and test them without it."""
    settings = fitting.settings(reading)
    if out:
        out = inputs.expanded(out)
        check_destination(out, EVALUATION_FILES)
    is_input = None
    if not paths:
        project = inputs.open_project(paths, reading, place)
        corpus = with_learned_controls(project.corpus(), lessons_of(project.journal))
        settings, is_input = ruled_settings(settings, project.journal), project.was_read_from
    elif place.project is None:
        corpus = inputs.read_corpus(paths, reading)
    else:
        raise InputError(
            "There are two things to evaluate.", "Give an INPUT or --project, not both."
        )
    if out:
        read = inputs.files_read(paths, reading, fitting, corpus)
        check_not_overwritten(out, EVALUATION_FILES, read, is_input)
    with terminal.showing_progress() as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the printed findings report it
        evaluation = scoring.evaluate(corpus, settings, progress=progress)
    inputs.caution(evaluation.analyses[settings.model])
    for name, wanted in vars(studies).items():
        question = study_headlines.questions(corpus).get(name)
        if wanted or (everything and question):
            if question:  # if not, the study says why it does not apply
                terminal.tell(question.title)
            with terminal.showing_progress() as progress:
                evaluation.study(name, progress=progress)
    if out:
        write_evaluation(evaluation, out)
        terminal.tell(f"Tables are in {out}")
    if as_json:
        terminal.report(json.dumps(figures_of(evaluation), allow_nan=False))
    else:
        (_describe_ratings if corpus.kind.scale else _describe)(evaluation, settings.model)


def _describe_ratings(evaluation: Evaluation, model: str) -> None:
    terminal.report(headlines.headline(evaluation, model))
    formats = dict.fromkeys(("correlation", "low", "high", "rank_correlation"), "{:.3f}")
    formats |= {"error": "{:.3g}", "rmse": "{:.3g}"}
    if not evaluation.ratings.empty:
        report_table(ratings.in_words(evaluation.ratings), formats)
    for name, table in evaluation.studies.items():
        title = study_headlines.questions(evaluation.corpus)[name].title
        _section(title, study_headlines.finding(evaluation, name, model))
        if not table.empty:
            report_table(ratings.in_words(table), formats)
    if not evaluation.studies:
        terminal.tell("For a test that needs no gold, add --held-out.")


def _describe(evaluation: Evaluation, model: str) -> None:
    terminal.report(headlines.headline(evaluation, model))
    if not evaluation.accuracy.empty:
        _describe_labels(evaluation, model)
    if not evaluation.chains.empty:
        chains = evaluation.chains.assign(
            metric=evaluation.chains["metric"].map(METRIC_NAMES),
            singletons=evaluation.chains["singletons"].map({True: "kept", False: "left out"}),
        )
        _section("Chains", headlines.chains(evaluation, model), chains)
        terminal.report(headlines.SPLIT_ANTECEDENTS)
    _section("Convergence", headlines.convergence(evaluation))
    for name, table in evaluation.studies.items():
        title = study_headlines.questions(evaluation.corpus)[name].title
        brief = table.drop(columns="converged", errors="ignore")
        if not evaluation.corpus.kind.fixed_classes:  # there may be hundreds of classes
            brief = brief.filter(regex="^(?!f1_)")
        _section(title, study_headlines.finding(evaluation, name, model), brief)
    if not evaluation.studies:
        terminal.tell("For five more tests, which need no gold, add --all.")


def _describe_labels(evaluation: Evaluation, model: str) -> None:
    _section("Accuracy", headlines.comparison(evaluation, model), evaluation.accuracy)
    terminal.report(headlines.TIES)
    terminal.report(headlines.differences(evaluation))
    classes = evaluation.classes
    classes = headlines.rows_of(classes, model) if len(classes) > MOST_ROWS else classes
    _section("Classes", headlines.weakest_class(evaluation, model), classes)
    mistakes = headlines.rows_of(evaluation.confusions, model).query("not right")
    mistakes = mistakes.nlargest(10, "markables").drop(columns=["model", "right"])
    _section("Mistakes", headlines.commonest_mistake(evaluation, model), mistakes)
    sureness = (
        f"{headlines.confidence(evaluation, model)} {headlines.correction(evaluation, model)}"
    )
    _section("Confidence", sureness, evaluation.calibration)


def _section(title: str, finding: str, table: pd.DataFrame | None = None) -> None:
    for line in ("", title, finding):
        terminal.report(line)
    if table is not None and not table.empty:
        report_table(table, _FORMATS)
