"""`cmpa compare`: whether each machine can replace an annotator."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.analysis.machines import replacement
from cmpa_core.analysis.machines.caveats import caveats
from cmpa_core.api import evaluating
from cmpa_core.api.fitting import fit, scoring_of
from cmpa_core.cli import inputs, terminal
from cmpa_core.cli.options import Fitting, OptionalPaths, Place, Reading
from cmpa_core.cli.tabulate import report_table
from cmpa_core.core.settings import Repeats, Settings
from cmpa_core.corpus import Corpus

_HEADINGS = {
    "machine": "Machine",
    "verdict": "Verdict",
    **replacement.HEADINGS,
    "people": "People",
    "items": "Shared",
}


def compare(
    paths: OptionalPaths = None,
    *,
    epsilon: Annotated[
        float, typer.Option(metavar="E", help=replacement.EPSILON)
    ] = replacement.DEFAULT_EPSILON,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures as JSON; no verdict is null.")
    ] = False,
    repeats: Annotated[
        Repeats, typer.Option(help="Which of one annotator's repeated answers counts; all is last.")
    ] = Settings.repeats,
    exclude: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Annotators to leave out, one id a line.")
    ] = None,
    place: Place,
    reading: Reading,
) -> None:
    """Test whether each machine can replace an annotator."""
    settings = Fitting(repeats=repeats, exclude=exclude).settings(reading)
    if paths:
        corpus = inputs.read_corpus(paths, reading)
    else:
        from cmpa_core.project.switches import ruled_settings

        project = inputs.open_project(paths, reading, place)
        corpus, settings = project.corpus(), ruled_settings(settings, project.journal)
    terminal.caution(corpus.receipt.notes, ())
    found = evaluating.compare(corpus, epsilon, settings)
    parts = found.parts if isinstance(found, evaluating.Comparisons) else {}
    pairs = {name: (corpus.only(name), part) for name, part in parts.items()}
    if as_json:
        for name, pair in (pairs or {"": (corpus, found)}).items():
            terminal.caution((), [f"{name}: {it}" if name else it for it in _doubts(*pair)])
        terminal.report(json.dumps(found.summary(), allow_nan=False))
        return
    for pair in terminal.by_question(pairs, (corpus, found)):
        _describe(*pair, settings)


def _doubts(corpus: Corpus, found: replacement.Comparison) -> list[str]:
    doubts = [str(each) for each in caveats(corpus, scoring_of(corpus), found)]
    if guess := corpus.other_kind:  # elsewhere a fit says this
        doubts.append(guess.advice)
    return doubts


def _describe(corpus: Corpus, found: replacement.Comparison, settings: Settings) -> None:
    noun, epsilon = corpus.kind.noun, found.epsilon
    terminal.report(str(replacement.comparison_finding(found, noun)))
    further = scoring_of(corpus).further_verdicts(lambda: fit(corpus, settings).estimate)
    for sentence in (*further, *_doubts(corpus, found)):
        terminal.report(sentence)
    terminal.report("")
    table = replacement.verdicts_in_words(found)
    shapes = dict.fromkeys(replacement.TERMS, "{:.0%}")
    report_table(table[list(_HEADINGS)].rename(columns=_HEADINGS), shapes)
    terminal.report("")
    for term, meaning in replacement.TERMS.items():
        terminal.report(f"{term}: {meaning}")
    untested = table[table["passes"].isna()].to_dict("records")
    # With no verdict at all, the opening sentence was about the first machine.
    for row in untested[1:] if len(untested) == len(table) else untested:
        terminal.report(str(replacement.verdict_finding(row, epsilon, noun)))
