"""An admin's corrections to the markables of a project's texts.

Each is an entry, laid over the stored rows when the corpus is built. A markable keeps its id, and
with it its judgments, verdicts and the links to it. A correction holds only for the text on which
it was made, since its token positions would mean other words in another.
"""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import count
from typing import Any

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.corpus.columns import text_column
from cmpa_core.project.database import PRESENT_TASK, Database, digest_of

CORRECTION = "markable"  # the topic of the entries, and the role of their rows
_FIELDS = ["start", "end", "head_start", "head_end", "text", "hidden"]
_HISTORY = ["time", "person", "action", "document", "markable", "words"]


class Markables:
    """The markables of one project, as an admin changes them. Get it as `Project.markables`.

    Positions count a document's tokens from 0, and include the end. Whoever works without signing
    in may give a name as `signed`.
    """

    def __init__(
        self,
        database: Database,
        corpus: Callable[[], Corpus],
        locked: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._database, self._corpus, self._locked = database, corpus, locked

    def add(self, document: str, start: int, end: int, *, signed: str = "") -> str:
        """Add a markable, and return its id."""
        with self._locked():
            corpus = self._corpus()
            fields = _placed(corpus, document, "", start, end)
            used = {*corpus.markables["markable"][corpus.markables["document"] == document]}
            used |= {*self.history()["markable"]}
            name = next(it for number in count(1) if (it := f"added{number}") not in used)
            self._store(corpus, document, name, "added", fields["text"], fields, signed)
        return name

    def correct(
        self, document: str, markable: str, start: int, end: int, *, signed: str = ""
    ) -> None:
        """Move a markable's ends. It keeps its judgments."""
        with self._locked():
            corpus = self._corpus()
            row = _row_of(corpus, document, markable)
            if (start, end) == (row["start"], row["end"]):
                return
            fields = _placed(corpus, document, markable, start, end)
            if not start <= row["head_start"] <= row["head_end"] <= end:
                fields |= {"head_start": -1, "head_end": -1}
            self._store(corpus, document, markable, "corrected", fields["text"], fields, signed)

    def hide(self, document: str, markable: str, on: bool = True, *, signed: str = "") -> None:
        """Take a markable out of play, fits and chains, or put it back. It keeps its judgments."""
        with self._locked():
            corpus = self._corpus()
            row = _row_of(corpus, document, markable)
            if bool(on) != row["hidden"]:
                action, fields = "hidden" if on else "shown again", {"hidden": bool(on)}
                self._store(corpus, document, markable, action, row["text"], fields, signed)

    def history(self) -> pd.DataFrame:
        """Each change's time, person, action, document, markable and words, the oldest first."""
        return _entries(self._database, PRESENT_TASK).reindex(columns=_HISTORY)

    def _store(
        self,
        corpus: Corpus,
        document: str,
        markable: str,
        action: str,
        words: str,
        fields: dict[str, Any],
        signed: str,
    ) -> None:
        made_on = digest_of(_tokens(corpus, document))
        body = {"action": action, "words": words, "made_on": made_on, **fields}
        with self._database.writing("admin") as connection:
            subject = document, markable
            self._database.append(connection, CORRECTION, subject, body, signed=signed)


def correction_rows(database: Database, task: int) -> RawCorpus:
    """The corrections as rows of markables, the newest first. What one left alone is missing."""
    rows = _entries(database, str(int(task)))[::-1]
    return RawCorpus(markables=rows.reindex(columns=["document", "markable", "made_on", *_FIELDS]))


def corrected(raw: RawCorpus, corrections: RawCorpus) -> RawCorpus:
    """The tables with the corrections first, since a markable takes the first value of a column."""
    rows = corrections.markables
    if rows.empty:
        return raw
    texts = _texts_of(raw.documents)
    digests = {name: digest_of(texts.get(name)) for name in rows["document"].unique()}
    rows = rows[rows["made_on"] == rows["document"].map(digests)].drop(columns="made_on")
    return replace(raw, markables=RawCorpus.merge([RawCorpus(markables=rows), raw]).markables)


def without_known_texts(items: RawCorpus, corpus: Corpus) -> RawCorpus:
    """New items, less the documents that the corpus has, whose markables must stay as they are."""
    known, given = _texts_of(corpus.documents), _texts_of(items.documents)
    again = [name for name in given if name in known]
    if changed := [name for name in again if known[name] != given[name]]:
        cause = f"The project has another text under the name {changed[0]!r}."
        raise InputError(cause, "Rename the file, or start another project.")
    if not again:
        return items
    tables = {name: getattr(items, name) for name in ("documents", "markables", "gold")}
    new = {name: it[~text_column(it, "document").isin(again)] for name, it in tables.items()}
    return replace(items, **new)


def _entries(database: Database, task: str) -> pd.DataFrame:
    query = f"""SELECT time, name, subject, body FROM entries JOIN people ON people.id = person
        WHERE topic = ? AND task = {task} ORDER BY entries.id"""
    rows = []
    with database.transaction() as connection, database.reading_rows():
        for time, person, subject, body in connection.execute(query, (CORRECTION,)):
            document, markable = json.loads(subject)
            about = {"time": time, "person": person, "document": document, "markable": markable}
            rows.append(about | json.loads(body))
    return pd.DataFrame(rows)


def _texts_of(documents: pd.DataFrame) -> dict[str, list[str]]:
    return {row["document"]: row.get("tokens", []) for row in documents.to_dict("records")}


def _tokens(corpus: Corpus, document: str) -> list[str]:
    if tokens := _texts_of(corpus.documents).get(document):
        return tokens
    raise InputError(f"The project has no text {document!r}.", "Give a document's id.")


def _row_of(corpus: Corpus, document: str, markable: str) -> "pd.Series[Any]":
    if (item := corpus.find_item(document, markable)) is None:
        raise InputError(f"{document!r} has no markable {markable!r}.", "Check the id.")
    return corpus.markables.iloc[item]


def _placed(corpus: Corpus, document: str, markable: str, start: int, end: int) -> dict[str, Any]:
    """The fields of a markable with this span, which no other may have."""
    tokens, rows = _tokens(corpus, document), corpus.markables
    if not 0 <= start <= end < len(tokens):
        remedy = f"Give a first and a last word, in that order, from 0 to {len(tokens) - 1:,}."
        raise InputError(f"{start} to {end} is not a run of the document's words.", remedy)
    others = rows[(rows["document"] == document) & (rows["markable"] != markable)]
    same = others[(others["start"] == start) & (others["end"] == end)]
    if len(same):
        remedy = "It is hidden: show it again." if same["hidden"].all() else "Use that one."
        raise InputError(f"Those words are the markable {same['markable'].iloc[0]!r}.", remedy)
    return {"start": int(start), "end": int(end), "text": " ".join(tokens[start : end + 1])}
