"""`cmpa simulate`: write a crowd whose truth is known."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.api import simulating
from cmpa_core.cli import inputs, terminal
from cmpa_core.core.errors import InputError
from cmpa_core.demo import simulate_demo
from cmpa_core.exports.folder import check_destination
from cmpa_core.exports.simulated import PLANTED, Layout, check_unshared, write_simulation
from cmpa_core.kinds import DEFAULT, SHOWCASE

_MARKABLES, _ANNOTATORS, _PER_MARKABLE = 1000, 100, 8


def simulate(
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    markables: Annotated[int, typer.Option(metavar="N", help="How many are judged.")] = _MARKABLES,
    annotators: Annotated[
        int, typer.Option(metavar="N", help="The size of the crowd.")
    ] = _ANNOTATORS,
    annotations_per_markable: Annotated[
        int, typer.Option(metavar="N", help="At most the size of the crowd.")
    ] = _PER_MARKABLE,
    classes: Annotated[
        int | None, typer.Option(metavar="N", help="Plain classification. Default: anaphora.")
    ] = None,
    label_type: Annotated[
        str,
        typer.Option(
            metavar="KIND",
            help="multi: ticks among --classes options. rating: from 1 to --classes. span: names.",
        ),
    ] = DEFAULT,
    no_validations: Annotated[
        bool, typer.Option("--no-validations", help="Nobody validates disputed labels.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed, the same crowd.")] = 0,
    layout: Annotated[
        Layout, typer.Option("--format", help="masxml, for anaphora, holds the running text too.")
    ] = "csv",
    demo: Annotated[
        bool, typer.Option("--demo", help="The anaphora demo, whose texts are readable stories.")
    ] = False,
) -> None:
    """Write a simulated crowd, with the true labels and abilities."""
    kind = simulating.simulated_kind(label_type, classes)
    simulator = simulating.simulator_of(kind)
    if layout not in simulator.layouts:
        raise InputError("MAS-XML holds only anaphora.", "Leave out --classes or --format.")
    crowd = (markables, annotators, annotations_per_markable, classes, no_validations)
    if demo and (
        kind != SHOWCASE or crowd != (_MARKABLES, _ANNOTATORS, _PER_MARKABLE, None, False)
    ):
        raise InputError("The demo's size and task are fixed.", "Give only --format and --seed.")
    out = inputs.expanded(out)
    check_destination(out, [PLANTED])
    check_unshared(out)
    if demo:
        made = simulate_demo(seed)
    else:
        made = simulating.simulate(
            markables=markables,
            annotators=annotators,
            annotations_per_markable=annotations_per_markable,
            classes=classes,
            label_type=label_type,
            validations=not no_validations,
            seed=seed,
        )
    write_simulation(made, out, layout)
    judgments = made.corpus.judgments
    for doubt in simulator.doubts(made.corpus, layout) if label_type == DEFAULT else ():
        terminal.tell(f"Note: {doubt}")
    terminal.report(
        f"Simulated markables: {len(made.corpus.markables):,}, "
        f"annotators: {judgments['annotator'].nunique():,}, "
        f"judgments: {len(judgments):,}"
    )
    flag = "" if label_type == DEFAULT else f" --label-type {label_type}"
    terminal.report(f"Score the models on them with: cmpa evaluate {shlex.quote(str(out))}{flag}")
