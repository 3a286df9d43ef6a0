"""Audits in a journal. An "audit" entry freezes the labels, and "check" entries draw or answer."""

import json
from dataclasses import fields, replace

import pandas as pd

from cmpa_core.analysis.questions import Analyses
from cmpa_core.analysis.result import Analysis
from cmpa_core.api.fitting import fit
from cmpa_core.core.errors import InputError
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.model.recalibration import Recalibration
from cmpa_core.project.database import PRESENT_TASK, Database
from cmpa_core.review.audit import KEY, Audit, Checks, recalibration_of
from cmpa_core.review.curation import Curation

_AUDIT, _CHECK = "audit", "check"
_FROM_ENTRIES = ("number", "ends", "checks")


class Audits:
    """The audits of one journal. None is ever erased."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._read: dict[int, tuple[int, Audit]] = {}  # each with the id of its last entry

    def of(self, corpus: Corpus) -> list[Audit]:
        """Those of the corpus's question, the newest first."""
        query = f"""SELECT id, (
                SELECT max(id) FROM entries AS later
                WHERE later.topic = '{_CHECK}' AND later.subject = '["' || entries.id || '"]'
            ) FROM entries
            WHERE topic = '{_AUDIT}' AND subject = ? AND task = {PRESENT_TASK} ORDER BY id DESC"""
        with self._database.transaction() as connection:
            found = connection.execute(query, (json.dumps(_subject(corpus)),)).fetchall()
        for number, last in found:
            if number not in self._read or self._read[number][0] != last:
                self._read[number] = last, self._audit(number)
        return [self._read[number][1] for number, _ in found]

    def standing(self, corpus: Corpus) -> Audit | None:
        """The newest that has a check."""
        return next((audit for audit in self.of(corpus) if audit.checks), None)

    def draw(
        self, curation: Curation, size: int, *, new: bool = False, seed: int | None = None
    ) -> Audit:
        """An audit in which `size` items await a check, as far as there are any.

        It continues the last one, unless that is stale or a `new` one is asked for.
        """
        if size < 1:
            raise InputError(f"The size of the sample is {size}.", "Give 1 or more.")
        corpus, estimate = curation.corpus, curation.analysis.estimate
        audit = next(iter(self.of(corpus)), None)
        if new or audit is None or audit.staleness(estimate):
            audit = self._start(curation, size, seed)
        end = min(len(audit.checks) + size, len(audit.reserve))
        if end == len(audit.checks):
            cause = f"All {end:,} labels that this audit can draw have been checked."
            raise InputError(cause, "To check them again, start a new audit.")
        if end > len(audit.sample):
            self._append(_CHECK, [str(audit.number)], {"end": end})
        return self._audit(audit.number)

    def record(self, audit: Audit, checks: Checks, reviewer: str = "") -> None:
        """Store those that differ from the audit's. A label of "" takes a check back."""
        changed = [[*key, label] for key, label in checks.items() if audit.checks.get(key) != label]
        if changed:
            self._append(_CHECK, [str(audit.number)], {"labels": changed}, reviewer)

    def _start(self, curation: Curation, size: int, seed: int | None) -> Audit:
        analysis, decided = curation.analysis, curation.decided
        majority = fit(analysis.corpus, analysis.settings, model="majority", machines_vote=False)
        ruled = decided.loc[decided["labels"].map(len) > 0, "item"].to_numpy()
        audit = Audit.of(analysis, majority.estimate, ruled, size, seed)
        names = (each.name for each in fields(Audit) if each.name not in _FROM_ENTRIES)
        body = {name: getattr(audit, name) for name in names}
        body["reserve"] = audit.reserve.to_dict("list")
        return replace(audit, number=self._append(_AUDIT, _subject(analysis.corpus), body))

    def _append(self, topic: str, subject: list[str], body: object, reviewer: str = "") -> int:
        with self._database.writing("curator") as connection:
            return self._database.append(connection, topic, subject, body, signed=reviewer)

    def _audit(self, number: int) -> Audit:
        query = "SELECT body FROM entries WHERE id = ? OR (topic = ? AND subject = ?) ORDER BY id"
        with self._database.transaction() as connection, self._database.reading_rows():
            rows = connection.execute(query, (number, _CHECK, json.dumps([str(number)])))
            start, *later = (json.loads(body) for (body,) in rows)
            given = (row for entry in later for row in entry.get("labels", ()))
            checks = {(document, markable): label for document, markable, label in given}
            reserve = pd.DataFrame(start.pop("reserve")).astype(dict.fromkeys(KEY, "str"))
            return Audit(
                reserve,
                **start,
                number=number,
                ends=tuple(sorted(entry["end"] for entry in later if "end" in entry)),
                checks={key: label for key, label in checks.items() if label},
            )


def _subject(corpus: Corpus) -> list[str]:
    """Labels that were read as another kind cannot be scored by this one."""
    return [corpus.question_name, corpus.kind.name]


def recalibrated(analysis: Analysis, audits: Audits) -> Analysis:
    """The analysis with its confidences corrected by the standing audit, and by no other."""
    if isinstance(analysis, Analyses):
        return analysis.each(lambda part: recalibrated(part, audits))
    audit = audits.standing(analysis.corpus)
    curve = recalibration_of(audit, analysis) if audit else None
    if curve == analysis.estimate.recalibration:
        return analysis
    latest = _latest(analysis)
    if (found := latest.get(curve)) is None:
        found = replace(analysis, estimate=replace(analysis.estimate, recalibration=curve))
        latest.clear()
        latest[curve] = found
    return found


@once
def _latest(_: Analysis) -> dict[Recalibration | None, Analysis]:
    """Tables are cached by object, so the same curve must give the same analysis."""
    return {}
