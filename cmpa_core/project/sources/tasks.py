"""Which task a corpus is of. A verdict or ruling counts only in the task in which it was made.

Item 504 and worker `w0` recur in unrelated tasks, so ids alone cannot say whom a decision is about.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.doubts import same_task
from cmpa_core.project.sources import imports
from cmpa_core.project.sources.imports import Import
from cmpa_core.project.storage.database import Database


def task_of(
    corpus: Corpus,
    database: Database,
    read: Callable[[list[Import]], Corpus],
    *,
    presume_same: bool = True,
) -> str:
    """The task that the project would be at, if `corpus` replaced its own.

    Args:
        read: Gives the corpus of a lineage.
        presume_same: What to assume where nothing speaks for or against the present task.
    """
    present = imports.lineage(database)[-1].task
    excluded = set()
    for lineage in _worth_comparing(database):
        if (task := lineage[-1].task) in excluded:
            continue
        with suppress(InputError):  # replacing is how a project that cannot be read is mended
            same = same_task(read(lineage), corpus)
            if same:
                return task
            if same is not None:
                excluded.add(task)
    return present if presume_same and present not in excluded else _name(corpus)


def _name(corpus: Corpus) -> str:
    """A name from the answers, so that decisions count again when an undone import is repeated."""
    answers = corpus.judgments[["document", "markable", "annotator", "label"]]
    return f"{pd.util.hash_pandas_object(answers, index=False).sum():016x}"


def _worth_comparing(database: Database) -> Iterator[list[Import]]:
    """The present lineage, and each earlier one in which something was decided; the last first."""
    later, *earlier = imports.lineages(database)
    yield later
    query = "SELECT 1 FROM entries WHERE topic != 'memory' AND time BETWEEN ? AND ? LIMIT 1"
    for lineage in earlier:
        with database.transaction() as connection:
            decided = connection.execute(query, (lineage[0].time, later[0].time)).fetchone()
        if decided:
            yield lineage
        later = lineage
