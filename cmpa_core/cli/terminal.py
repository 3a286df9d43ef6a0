"""What the command says. Results go to standard output, everything else to standard error."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import typer

from cmpa_core.core.progress import Progress

Part = TypeVar("Part")

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_LOGGED_STEP = 0.1


def report(line: str) -> None:
    """Print a line of the result."""
    typer.echo(printable(line))


def by_question(parts: Mapping[str, Part], whole: Part) -> Iterator[Part]:
    """Each question's part after a heading; or, if there is one question, the whole."""
    for name, part in parts.items():
        report("")
        report(f"Question: {name}")
        yield part
    if not parts:
        yield whole


def tell(line: str) -> None:
    """Print a line of progress, a warning or an error."""
    typer.echo(printable(line), err=True)


def caution(notes: Iterable[str], warnings: Iterable[str]) -> None:
    """Print the notes on reading a corpus, and the warnings about its fit."""
    for note in notes:
        tell(f"Note: {note}")
    for warning in warnings:
        tell(f"Warning: {warning}")


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each tenth of the work."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import console, progress

    stage_name = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.TimeElapsedColumn(), stage_name
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, done: bar.update(task, description=printable(stage), completed=done)


def _progress_lines() -> Progress:
    due = 0.0

    def log(stage: str, done: float) -> None:
        nonlocal due
        if done >= due:
            tell(f"{done:4.0%} {stage}")
            due = done + _LOGGED_STEP

    return log


def printable(line: str) -> str:
    """The text without control characters, so that names from users' files cannot send terminal
    commands."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], line)
