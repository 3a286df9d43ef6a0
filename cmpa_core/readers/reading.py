"""Reading by a recipe. Nothing here guesses: what the recipe does not say is an error."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

import pyarrow as pa

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import RawCorpus
from cmpa_core.readers.companions import as_controls, as_machines, read_facts, read_gold, read_texts
from cmpa_core.readers.containers.opening import Table, open_table
from cmpa_core.readers.inputs import Sources
from cmpa_core.readers.judgments import read_judgments
from cmpa_core.readers.kind_reading import FileFormat, FileSetFormat
from cmpa_core.readers.merging import merge_parts
from cmpa_core.readers.recipe import Content, Recipe, SourceRecipe
from cmpa_core.readers.unfolding import as_cells, unfold

Rows = dict[Content, RawCorpus]
"""What files hold, by the keyword of `load` under which they were given."""

NEEDED = {
    "judgments": ("markable", "annotator", "label"),
    "gold": ("markable", "label"),
    "texts": ("markable",),
}
"""The roles without which a table cannot be read."""


def read(sources: Sources, recipe: Recipe, progress: Progress = silent) -> RawCorpus:
    """All that the recipe's sources hold, as one."""
    return RawCorpus.merge(list(read_apart(sources, recipe, progress).values()))


def read_apart(sources: Sources, recipe: Recipe, progress: Progress = silent) -> Rows:
    """What the recipe's sources hold, with the gold, the machines and so on each apart."""
    kind, people = sources.kinds.kind_of(recipe.labels), [*sources.beside]
    gathered: dict[Content, list[RawCorpus]] = defaultdict(list)
    counts: Counter[str] = Counter()
    done = 0
    for steps in lots(sources, recipe.sources):
        first = steps[0]
        progress(f"Reading {first.source}", done / len(recipe.sources))
        parts, done = read_lot(sources, steps, recipe, people), done + len(steps)
        if first.given_as != "machines":
            people += parts
        if len(parts) > 1 and (first.sheet or first.given_as == "machines"):
            parts = [merge_parts(parts)]
        for part in (kind.gather(replace(each, choice=recipe.labels)) for each in parts):
            what = "machines' labels" if first.given_as == "machines" else "judgments"
            counts[what] += len(part.judgments)
            limits.check_limit(counts[what], limits.MAX_JUDGMENTS, what, None)
            own = as_machines(part, first.source) if first.given_as == "machines" else part
            gathered[first.given_as].append(own)
    # Return the cells' memory from Arrow's pool, so that NumPy can use it.
    pa.default_memory_pool().release_unused()
    return {given_as: merge_parts(parts) for given_as, parts in gathered.items()}


def lots(sources: Sources, steps: Sequence[SourceRecipe]) -> list[list[SourceRecipe]]:
    """The steps that are read together: a workbook's sheets, or people's files of one set."""
    formats = sources.kinds.formats

    def lot(step: SourceRecipe) -> tuple[str, ...]:
        is_set = isinstance(formats.get(step.format), FileSetFormat) and step.given_as != "machines"
        return step.given_as, *((step.format, "") if is_set else ("", step.source))

    return [list(together) for _, together in groupby(steps, lot)]


def read_lot(
    sources: Sources, steps: Sequence[SourceRecipe], recipe: Recipe, others: Sequence[RawCorpus]
) -> list[RawCorpus]:
    """What one of the `lots` holds. `others` is what people's files have given so far."""
    files = [sources.file_of(step) for step in steps]
    format = sources.kinds.formats.get(steps[0].format)
    if isinstance(format, FileSetFormat):
        if (key := (repr(steps), *others)) not in sources.parts:
            pairs = [(file.uncompressed(), step) for file, step in zip(files, steps, strict=True)]
            sources.parts[key] = format.read(pairs, others)
        parts = sources.parts[key]
    else:
        parts = [read_source(sources, step, recipe) for step in steps]
    for file in files:
        file.forget()
    return parts


def read_source(sources: Sources, step: SourceRecipe, recipe: Recipe) -> RawCorpus:
    """What one file or sheet holds, if it can be read alone."""
    key = repr(step), recipe.missing, recipe.date_order, recipe.separator
    if key not in sources.parts:
        file = sources.file_of(step).uncompressed()
        if isinstance(format := sources.kinds.formats.get(step.format), FileFormat):
            sources.parts[key] = [format.read(file)]
        else:
            sources.parts[key] = [_read_table(open_table(file, step), step, recipe)]
    return sources.parts[key][0]


def _read_table(table: Table, step: SourceRecipe, recipe: Recipe) -> RawCorpus:
    if step.holds == "annotators":
        return read_facts(as_cells(table, companion=True), step.columns)
    long = unfold(table, step, recipe.separator)
    holds = "gold" if step.holds == "controls" else step.holds
    rows = "judgments" if long.exported else holds
    if lacking := lacking_roles(long.found, rows):
        cause = f"The recipe gives it no column for the {' or the '.join(lacking)}."
        raise InputError(cause, "Name one for each.", long.cells.source)
    if rows == "gold":
        raw = read_gold(long.cells, long.roles, recipe.missing)
    elif rows == "texts":
        raw = read_texts(long.cells, long.roles)
    else:
        raw = read_judgments(long, step, recipe)
    read = replace(raw.receipt.sources[0], question=step.question)
    raw = replace(raw, receipt=replace(raw.receipt, sources=(read,)).noting(*long.cells.findings))
    if rows != holds:
        raw = _only(raw, holds)
    if step.holds == "controls":
        return as_controls(raw)
    return replace(raw, gold=raw.gold.assign(overrides=True)) if step.given_as == "gold" else raw


def lacking_roles(roles: Collection[str], holds: str) -> list[str]:
    """Which of the `NEEDED` roles are not among these. Gold may have its label under gold."""
    present = {*roles, "label"} if holds == "gold" and "gold" in roles else roles
    return [role for role in NEEDED.get(holds, ()) if role not in present]


def _only(export: RawCorpus, holds: str) -> RawCorpus:
    """An export's texts, or its gold. If it has none, its answers are the gold."""
    read = export.receipt.sources[0]
    read = replace(read, rows=0, format=f"{read.format}, as {holds}")
    receipt = replace(export.receipt, sources=(read,), omissions=())
    if holds == "texts":
        return RawCorpus(texts=export.texts, receipt=receipt)
    return RawCorpus(gold=export.judgments if export.gold.empty else export.gold, receipt=receipt)
