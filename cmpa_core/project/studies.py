"""The finished tests of an evaluation, kept in a project's cache so that they outlast a restart."""

from dataclasses import asdict, dataclass

import pandas as pd

from cmpa_core.evaluation.result import Evaluation
from cmpa_core.project.project import Project


@dataclass(frozen=True)
class Studies:
    """The table of each finished test, by its name."""

    tables: dict[str, pd.DataFrame]


def keep_studies(project: Project, evaluation: Evaluation) -> None:
    project.store.cache.put(Studies(dict(evaluation.studies)), _key(evaluation))


def recall_studies(project: Project, evaluation: Evaluation) -> None:
    """Give the evaluation the results that were kept for the same corpus and settings."""
    if kept := project.store.cache.get(Studies, _key(evaluation)):
        evaluation.studies.update(kept.tables)


def _key(evaluation: Evaluation) -> list[object]:
    settings = [asdict(each.settings) for each in evaluation.analyses.values()]
    return [evaluation.corpus.digest, *settings]
