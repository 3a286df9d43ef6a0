"""From what the user names to a checked corpus."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from cmpa_core.api.questions import kind_of
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.corpus.machines import noting_likely_machines, noting_unknown, with_marked_apart
from cmpa_core.readers.broken import Breakages
from cmpa_core.readers.inputs import (
    Input,
    list_jobs,
    read_jobs,
    without_copies_of,
    without_peoples_files,
)
from cmpa_core.readers.merging import check_alike, merge_parts
from cmpa_core.readers.recipe import Recipe
from cmpa_core.readers.tables.options import TableOptions

_READING_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Loaded:
    """The whole recipe of some inputs, the rows that it gave, and the corpus built from those."""

    recipe: Recipe
    raw: RawCorpus
    corpus: Corpus


def load_inputs(
    recipe: Recipe,
    inputs: Sequence[Input],
    companions: Mapping[str, Any],
    build: Callable[[RawCorpus], Corpus],
    progress: Progress,
) -> Loaded:
    """Guess, read and build."""
    if not inputs:
        raise InputError("There is nothing to load.", "Name a file, a folder or a zip.")
    labels, marked = recipe.labels, recipe.mark_machines
    choices = TableOptions(
        recipe.columns,
        recipe.question,
        recipe.layout,
        recipe.date_order,
        labels,
        recipe.missing,
        recipe.gold_columns,
        recipe.annotator_from_file,
        recipe.earlier_team,
        first_rules=not recipe.liberties,
    )
    given: list[tuple[Input | None, Any]] = [(each, None) for each in inputs]
    given += [(companions.get(key), key) for key in ("gold", "controls", "texts", "annotators")]
    machines = companions.get("machines")
    several = list(machines) if isinstance(machines, list | tuple) else [machines]
    with ExitStack() as stack:
        of_machines = list_jobs([(each, "machines") for each in several], stack)
        jobs = without_copies_of(of_machines, list_jobs(given, stack))
        of_machines = without_peoples_files(jobs, of_machines)
        broken = Breakages(recipe.skip_broken, sum(not job.needed for job in jobs))
        parts = read_jobs(
            jobs, choices, broken, lambda stage, done: progress(stage, _READING_SHARE * done)
        )
        if of_machines:
            from cmpa_core.readers.machines import read_machines  # most loads have none

            parts += read_machines(of_machines, parts, choices)
    # Return the cells' memory from Arrow's pool, so that NumPy can use it.
    pa.default_memory_pool().release_unused()
    check_alike(parts, choices)
    if not labels.label_type:  # a format may say that its answers are ticks
        labels = next((part.choice for part in parts if part.choice.label_type), labels)
    parts = [kind_of(labels).gather(replace(part, choice=labels)) for part in parts]
    progress("Checking the corpus", _READING_SHARE)
    raws = []

    def built(sound: list[RawCorpus]) -> Corpus:
        raws.append(with_marked_apart(merge_parts(sound), marked))
        return build(raws[-1])

    corpus = noting_likely_machines(noting_unknown(broken.survivors(parts, built), marked))
    progress("Loaded", 1.0)
    return Loaded(replace(recipe, label_type=labels.label_type), raws[-1], corpus)
