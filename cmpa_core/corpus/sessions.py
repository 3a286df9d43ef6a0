"""One person across Prodigy datasets, which name each session `<dataset>-<person>`.

An export does not say where the dataset's name ends, and either part may hold hyphens. A session
keeps its id unless the same person turns up under another.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import pandas as pd

from cmpa_core.core.findings import Finding
from cmpa_core.corpus.columns import recode, text_column
from cmpa_core.corpus.raw import RawCorpus
from cmpa_core.corpus.receipt import Receipt

PRODIGY = "Prodigy JSONL"
ANNOTATOR = "_annotator_id"
UNNAMED = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")
"""How the id of a session without a person's name ends: with the time at which it began."""
_SESSION = re.compile(r"(.+?)-([^-]+-\d+|[^-]+)")  # `coder-1` is one name


def has_sessions(receipt: Receipt) -> bool:
    """Whether all the judgments are Prodigy's, under the ids that it gave to annotators."""
    read = [each for each in receipt.sources if each.rows]
    return bool(read) and all(
        each.format == PRODIGY and each.columns.get("annotator") == ANNOTATOR for each in read
    )


def people_of(sessions: Iterable[str]) -> dict[str, str]:
    """The person behind each session's id.

    Examples:
        >>> from cmpa_core.corpus.sessions import people_of
        >>> list(people_of(["week-1-ann", "week-1-mary-ann", "week-2-ann"]).values())
        ['ann', 'mary-ann', 'ann']
    """
    datasets = {
        name: found[1] if not UNNAMED.search(name) and (found := _SESSION.fullmatch(name)) else ""
        for name in sessions
    }
    members = Counter(datasets.values())

    def person(name: str, dataset: str) -> str:
        # What looks like a dataset of one, named after another, is half of a double name.
        shorter = dataset.rpartition("-")[0]
        if members[dataset] == 1 and shorter and shorter in members:
            dataset = shorter
        return name.removeprefix(f"{dataset}-") if dataset else name

    return {name: person(name, dataset) for name, dataset in datasets.items()}


def known_as(name: str, people: Collection[str]) -> str:
    """Which of a corpus's `people` a session's id stands for; the id itself if none does."""
    if name in people:
        return name
    person = people_of([*people, name])
    return next((each for each in people if person[each] == person[name]), name)


def with_people(export: RawCorpus, earlier: Collection[str] = ()) -> RawCorpus:
    """The export with one id for each person: their id in an `earlier` corpus, or their name."""
    if export.judgments.empty or not has_sessions(export.receipt):
        return export
    ids = text_column(export.judgments, "annotator").categories
    groups = defaultdict(list)
    for name, person in people_of([*earlier, *ids]).items():
        groups[person].append(name)
    known = {*earlier}
    names = {
        name: group[0] if group[0] in known else person
        for person, group in groups.items()
        for name in group
        if len(group) > 1 and name not in known
    }
    if not (changed := [name for name in ids if names.get(name, name) != name]):
        return export
    note = (
        f"Prodigy sessions of one person in several datasets count as one annotator: "
        f"{changed[0]!r} is {names[changed[0]]!r}."
    )
    remedy = "To keep sessions apart, give --annotator-column _session_id."
    judgments, rejected = _renamed(export.judgments, names), _renamed(export.rejected, names)
    receipt = export.receipt.noting(Finding("sessions_joined", note, remedy=remedy))
    return replace(export, judgments=judgments, rejected=rejected, receipt=receipt)


def _renamed(rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    if "annotator" not in rows:
        return rows
    ids = text_column(rows, "annotator")
    spelled = pd.Series([names.get(name, name) for name in ids.categories], dtype="str")
    return rows.assign(annotator=recode(ids.codes, spelled))
