"""From what the user names to a checked corpus."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

import pyarrow as pa
from pandas.api.types import is_list_like

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import Corpus, RawCorpus, Receipt, build_corpus
from cmpa_core.corpus.build import refuse_foreign_gold
from cmpa_core.corpus.label_choice import LabelChoice, LabelType
from cmpa_core.corpus.machines import noting_likely_machines, noting_unknown, with_marked_apart
from cmpa_core.corpus.row_numbers import FILE
from cmpa_core.kinds.ticks.rows import with_sets
from cmpa_core.readers.broken import Breakages
from cmpa_core.readers.inputs import (
    Input,
    list_jobs,
    read_jobs,
    without_copies_of,
    without_peoples_files,
)
from cmpa_core.readers.merging import check_alike, merge_parts
from cmpa_core.readers.tables.options import Kind, Layout, TableOptions

_READING_SHARE = 0.9


def load(
    *inputs: Input,
    gold: Input | None = None,
    controls: Input | None = None,
    texts: Input | None = None,
    annotators: Input | None = None,
    machines: Input | Sequence[Input] | None = None,
    mark_machines: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    question: str | None = None,
    layout: Layout = "long",
    label_type: LabelType | None = None,
    separator: str | None = None,
    scale: str | Sequence[str] | None = None,
    missing: str | Sequence[str] = (),
    annotator_from_file: bool = False,
    skip_broken: bool = False,
    progress: Progress = silent,
    _build: Callable[[RawCorpus], Corpus] = build_corpus,  # how a project adds to its corpus
    _earlier: Receipt | None = None,  # of a project's earlier exports
    _stored: bool = False,  # what a project once took in must stay readable
    _first_rules: bool = False,  # a project of the first release keeps its items and answers
) -> Corpus:
    """Read judgments into one corpus.

    Args:
        *inputs: Files, folders, zips, uploads or DataFrames, holding judgment tables, platforms'
            exports, MAS-XML, or coreference chains as one file per annotator.
        gold: A table of markable and label, or chains. It overrides any gold in the inputs.
        controls: A table of markable and label, which a fit takes as true and no score counts.
        texts: A table of markable and one or more text columns.
        annotators: A table of facts about people, such as team, language or age, with a row for
            each annotator. No fit reads it.
        machines: Labels by language models or other programs, in any layout of judgments, or a list
            of such inputs with the newest last. A table of item and label is one machine, named
            after its file. Of a Label Studio export, the predictions are read. They do not vote.
        mark_machines: Annotators of the inputs who are machines, and are treated as such.
        columns: The header that plays a role, such as `{"annotator": "Coder"}`, where the guess
            is wrong. An empty header leaves the role unfilled. A file of gold with headers of its
            own has the roles "gold.markable" and "gold.label".
        question: The question to read, where the input holds answers to several.
        layout: "wide" for tables with a row an item and a column an annotator, or "mace" for such
            a table without header or ids.
        label_type: "class" for one label an answer, "multi" for a set of ticks, or "rating" for a
            point on a scale. By default "class", unless a platform's export holds checkboxes.
        separator: What stands between the ticks of one answer, such as ";". It implies "multi".
        scale: The points of the scale from low to high, as a list or as "never,sometimes,often".
            It implies "rating".
        missing: Marks that stand for no answer, such as `["-1", "?"]`.
        annotator_from_file: Take each file or sheet for one annotator's, and name them after it.
            Several tables without an annotator column are read so anyway, if they share items.
        skip_broken: Go on without files that cannot be used, naming each in the receipt.
        progress: Called with the name of each stage and the share that is done, from 0 to 1.

    Returns:
        The checked corpus. Its `receipt` says what was read and what was left out.

    Raises:
        InputError: If an input cannot be used. It names the file, line, cause and remedy.

    Examples:
        >>> import pandas as pd
        >>> import cmpa_core as cmpa
        >>> sheet = pd.DataFrame({"photo": [1, 1], "who": ["ann", "bob"], "label": ["cat", "dog"]})
        >>> corpus = cmpa.load(sheet, columns={"markable": "photo", "annotator": "who"})
        >>> corpus.judgments[["markable", "annotator", "label"]]
          markable annotator label
        0        1       ann   cat
        1        1       bob   dog
    """
    if not inputs:
        raise InputError("There is nothing to load.", "Name a file, a folder or a zip.")
    labels = LabelChoice.of(label_type, separator, scale)
    earlier = _earlier or Receipt()
    teams = (each.columns for each in earlier.sources if each.columns.get("annotator") == FILE)
    of_gold = {role: name for role, name in (columns or {}).items() if role.startswith("gold.")}
    choices = TableOptions(
        {role: name for role, name in (columns or {}).items() if role not in of_gold},
        question,
        layout,
        earlier.date_order,
        labels,
        missing=tuple(map(str, missing if is_list_like(missing) else [missing])),
        gold_columns={role.removeprefix("gold."): name for role, name in of_gold.items()},
        annotator_from_file=annotator_from_file,
        earlier_team=next(teams, {}),
        first_rules=_first_rules,
    )
    given: list[tuple[Input | None, Kind | None]] = [(each, None) for each in inputs]
    given += [(gold, "gold"), (controls, "controls"), (texts, "texts"), (annotators, "annotators")]
    several = (
        [machines]
        if isinstance(machines, str) or not isinstance(machines, Sequence)
        else list(machines)
    )
    marked = [*map(str, mark_machines if is_list_like(mark_machines) else [mark_machines])]
    with ExitStack() as stack:
        of_machines = list_jobs([(each, "machines") for each in several], stack)
        jobs = without_copies_of(of_machines, list_jobs(given, stack))
        of_machines = without_peoples_files(jobs, of_machines)
        broken = Breakages(skip_broken, sum(not job.needed for job in jobs))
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
    parts = [with_sets(replace(part, choice=labels)) for part in parts]
    progress("Checking the corpus", _READING_SHARE)
    corpus = broken.survivors(
        parts, lambda sound: _build(with_marked_apart(merge_parts(sound), marked))
    )
    corpus = noting_likely_machines(noting_unknown(corpus, marked))
    if not _stored:
        refuse_foreign_gold(corpus, from_file=gold is not None)
    progress("Loaded", 1.0)
    return corpus
