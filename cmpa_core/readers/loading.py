"""Guessing, reading and building in turn, without the files that cannot be used if so asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import RawCorpus
from cmpa_core.readers.broken import Breakages
from cmpa_core.readers.guessing.offers import Findings, Guessed
from cmpa_core.readers.inputs import Sources
from cmpa_core.readers.reading import Rows, read_apart
from cmpa_core.readers.recipe import Recipe, SourceRecipe

Built = TypeVar("Built")
Guesser = Callable[[Sources, Recipe, Progress], Guessed]

_READING_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Loaded(Generic[Built]):
    """The whole recipe of some files, the rows that it gave, and what was built from those.

    Attributes:
        rivals: What the user could say to get one of the next best readings.
    """

    recipe: Recipe
    rows: Rows
    built: Built
    rivals: Sequence[Recipe] = ()


def load_sources(
    sources: Sources,
    recipe: Recipe,
    build: Callable[[Rows], Built],
    progress: Progress,
    guess: Guesser,
) -> Loaded[Built]:
    """Follow a recipe, which is guessed first if it has no `sources`, and build on its rows."""

    def reading(stage: str, done: float) -> None:
        progress(stage, _READING_SHARE * done)

    findings: Findings = {}
    rivals: Sequence[Recipe] = ()
    broken, tell = Breakages(), reading
    if not recipe.sources:
        broken = Breakages(recipe.skip_broken, sum(not each.needed for each in sources.files))
        (recipe, findings, rivals), tell = guess(sources, recipe, reading), silent
    while True:
        try:
            rows = _noting(read_apart(sources, recipe, tell), findings, broken)
            progress("Checking the corpus", _READING_SHARE)
            built = build(rows)
        except InputError as error:  # some faults show only beside the other files
            rest = tuple(step for step in recipe.sources if not _is_at_fault(step, error))
            if rest == recipe.sources or not any(map(_holds_votes, rest)):
                raise
            broken.add(error)
            recipe = replace(recipe, sources=rest)
        else:
            progress("Loaded", 1.0)
            return Loaded(recipe, rows, built, rivals)


def _noting(rows: Rows, findings: Findings, broken: Breakages) -> Rows:
    noted = dict(rows)
    for given_as, found in (*findings.items(), ("judgments", broken.findings())):
        if found:
            raw = noted.get(given_as) or RawCorpus()
            noted[given_as] = replace(raw, receipt=raw.receipt.noting(*found))
    return noted


def _holds_votes(step: SourceRecipe) -> bool:
    return step.given_as == step.holds == "judgments"


def _is_at_fault(step: SourceRecipe, error: InputError) -> bool:
    return _holds_votes(step) and error.source in (step.source, f"{step.source} [{step.sheet}]")
