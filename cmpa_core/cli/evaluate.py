"""`cmpa evaluate`: how far the models can be trusted on a corpus."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from cmpa_core.analysis.questions import Analyses
from cmpa_core.api import evaluating
from cmpa_core.cli import inputs, terminal
from cmpa_core.cli.options import Fitting, OptionalPaths, Place, Reading
from cmpa_core.cli.tabulate import report_table
from cmpa_core.core.errors import ConvergenceWarning, InputError
from cmpa_core.evaluation.result import STUDIES, Evaluation
from cmpa_core.exports.evaluation import evaluation_files, figures_of, write_evaluation
from cmpa_core.exports.folder import check_destination, check_not_overwritten
from cmpa_core.project.switches import lessons_of, ruled_settings, with_learned_controls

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
    """Score the models against gold, and test them without it."""
    settings = fitting.settings(reading)
    if out:
        out = inputs.expanded(out)
        check_destination(out, evaluation_files(Evaluation))
    is_input = None
    if not paths:
        project = inputs.open_project(paths, reading, place)
        corpus = with_learned_controls(project.corpus(), lessons_of(project.journal))
        if corpus.condition:  # one follow-up, which only the whole fit can narrow to its items
            corpus = project.fit(settings).corpus
        settings, is_input = ruled_settings(settings, project.journal), project.was_read_from
    elif place.project is None:
        corpus = inputs.read_corpus(paths, reading)
    else:
        raise InputError(
            "There are two things to evaluate.", "Give an INPUT or --project, not both."
        )
    if out:
        read = inputs.files_read(paths, reading, fitting, corpus)
        kinds = map(evaluating.evaluation_type, corpus.parts.values() or [corpus])
        files = [name for kind in kinds for name in evaluation_files(kind)]
        check_not_overwritten(out, files, read, is_input)
    with terminal.showing_progress() as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the printed findings report it
        evaluation = evaluating.evaluate(corpus, settings, progress=progress)
    parts = evaluation.parts if isinstance(evaluation, evaluating.Evaluations) else {}
    fits = {name: part.analyses[settings.model] for name, part in parts.items()}
    inputs.caution(Analyses.joining(corpus, fits) if fits else evaluation.analyses[settings.model])
    offered = {
        name: it for part in parts.values() or [evaluation] for name, it in part.questions.items()
    }
    for name, wanted in vars(studies).items():
        question = offered.get(name)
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
        for part in terminal.by_question(parts, evaluation):
            _describe(part, settings.model)


def _describe(evaluation: Evaluation, model: str) -> None:
    terminal.report(str(evaluation.finding("headline", model)))
    for title, findings, table, after, formats in evaluation.sections(model):
        for line in ("", title, " ".join(map(str, findings))) if title else ():
            terminal.report(line)
        if table is not None and not table.empty:
            report_table(table, {**_FORMATS, **formats})
        for remark in after:
            terminal.report(str(remark))
    if evaluation.studies:
        return
    flags = [f"--{name.replace('_', '-')}" for name in evaluation.questions]
    if len(flags) == len(STUDIES):
        terminal.tell("For five more tests, which need no gold, add --all.")
    elif flags:
        terminal.tell(f"For a test that needs no gold, add {' or '.join(flags)}.")
