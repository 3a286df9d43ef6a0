"""Judgments that a program hands over. They are an import in which nothing is guessed."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import Corpus, RawCorpus, Receipt, SourceRead
from cmpa_core.project import importing
from cmpa_core.project.contents import EXPORT
from cmpa_core.project.sources import Originals, describe
from cmpa_core.project.store import Store
from cmpa_core.readers import Upload
from cmpa_core.readers.recipe import Recipe


@dataclass(frozen=True)
class _Posted(Originals):
    rows: RawCorpus = field(default_factory=RawCorpus)

    def read(
        self, build: Callable[[Any], Any], progress: Progress, **_: Any
    ) -> tuple[Recipe, dict[str, RawCorpus], Any]:
        return Recipe(), {EXPORT: self.rows}, build({EXPORT: self.rows})


def post_judgments(
    store: Store, table: pd.DataFrame, body: bytes, *, confirmed: bool
) -> tuple[int, Sequence[Finding]]:
    """Add the judgments that the project lacks. Return how many, and any unconfirmed doubts.

    Args:
        table: `item`, `annotator`, `label`, `document`, `question`, `time`, `seconds`, `mode`,
            `agree` and `text`.
        body: The request, which is kept as their source.
        confirmed: Add them even if they contradict the project.
    """
    with store.locked():
        before, earlier = store.corpus(), store.last().id
        name = f"posted-{earlier + 1}.json"
        given = describe([Upload(name, body)], {}, store.folder.parent).after(store.originals())
        posted = _Posted(**vars(given), rows=_rows(table, name, before))
        importing.add(store, posted, silent, (lambda _: True) if confirmed else None, edits=False)
        added, last = max(len(store.corpus().judgments) - len(before.judgments), 0), store.last()
        return added, last.account.doubts if last.id != earlier else ()


def _rows(table: pd.DataFrame, source: str, corpus: Corpus) -> RawCorpus:
    questions = {each.name: each for each in corpus.questions}
    table = table.assign(line=range(1, len(table) + 1), source=source)
    if len(questions) == 1:
        table["question"] = table["question"].replace("", next(iter(questions)))
    if unknown := sorted({*table["question"]} - questions.keys()):
        names = ", ".join(map(repr, questions))
        raise InputError(f"The project has no question {unknown[0]!r}.", f"It has: {names}.")
    parts = {}
    for name, rows in table.groupby("question", sort=False):
        places = rows[["document", "source", "line"]].assign(markable=rows["item"])
        labels = [each if isinstance(each, str) else json.dumps(each) for each in rows["label"]]
        judgments = places.assign(
            annotator=rows["annotator"],
            label=labels,
            validation=rows["agree"].notna() & (rows["mode"] != "annotation"),
            agree=rows["agree"].ne(False),
            time=pd.to_datetime(rows["time"], utc=True).dt.tz_localize(None).dt.as_unit("us"),
            seconds=rows["seconds"].astype(float),
        ).reset_index(drop=True)
        receipt = Receipt((SourceRead(source, "posted judgments", len(rows), str(name)),))
        texts = places.assign(text=rows["text"])[rows["text"] != ""]
        kind = questions[str(name)].kind
        raw = RawCorpus(judgments, texts=texts, receipt=receipt, choice=kind.choice)
        parts[str(name)] = kind.gather(raw)
    return RawCorpus.of_questions(parts) if len(questions) > 1 else next(iter(parts.values()))
