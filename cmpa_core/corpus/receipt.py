"""The account of what was read, what was left out, and why."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from cmpa_core.core.findings import Finding, by_question
from cmpa_core.corpus.columns import text_column

DateOrder = Literal["", "month first", "day first", "as before"]
"""How a file writes 1 April. "" if it does not show; `as before` if an earlier export told."""

ANSWERED_HERE = "answers given in the project"
"""The source of the judgments that came from no file."""


@dataclass(frozen=True)
class SourceRead:
    """One file or table that was read.

    Attributes:
        name: Its name, which is never a full path.
        format: Its format, in words.
        rows: How many rows of judgments it has.
        question: The question that was read, if the table names any.
        columns: For a table, the header that was used for each role.
        date_order: Whether its dates put the month or the day first; "" if they do not show
            it.
    """

    name: str
    format: str
    rows: int
    question: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    date_order: DateOrder = ""


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The rows that were left out for one reason.

    Attributes:
        reason: Why, in words.
        rows: Where they are, in the columns `source` and `line`, and of several, their `question`.
    """

    reason: str
    rows: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Receipt:
    """An account of the input: every row read is either kept, or left out for a stated reason.

    Two receipts can be joined with `+`.

    Attributes:
        sources: Each file or table that was read, with its `name`, `format` and number of `rows`.
        omissions: The rows that were left out, grouped by reason. `left_out()` gives one table.
        findings: Remarks on the input, each with a `code`. `notes` has their sentences.
        controls: How many markables have a known answer that a fit takes as true.
    """

    sources: tuple[SourceRead, ...] = ()
    omissions: tuple[LeftOut, ...] = field(default=(), repr=False)
    findings: tuple[Finding, ...] = ()
    controls: int = 0

    def __add__(self, other: Self) -> "Receipt":
        return Receipt(
            self.sources + other.sources,
            self.omissions + other.omissions,
            tuple(dict.fromkeys(self.findings + other.findings)),
            self.controls + other.controls,
        )

    def leaving_out(self, rows: pd.DataFrame, reason: str) -> "Receipt":
        """Record that some rows were not used.

        Args:
            rows: A table with the `source` and `line` of each.
            reason: Why they were left out.

        Returns:
            A receipt that lists them too. This one is unchanged.
        """
        if rows.empty:
            return self
        places = rows.filter(["source", "line", "question"])
        return self + Receipt(omissions=(LeftOut(reason, places),))

    @classmethod
    def of_questions(cls, parts: Mapping[str, "Receipt"]) -> "Receipt":
        """Join the receipts of several questions, so that `only` can part them again.

        Args:
            parts: The receipt of each question, by its name.

        Returns:
            One in which each source of judgments, row and finding has its `question`.
        """
        sources: list[SourceRead] = []
        omissions: list[LeftOut] = []
        for name, part in parts.items():
            named = [replace(it, question=name) if it.rows else it for it in part.sources]
            sources += [it for it in named if it not in sources]
            omissions += [replace(it, rows=it.rows.assign(question=name)) for it in part.omissions]
        findings = by_question({name: part.findings for name, part in parts.items()})
        controls = sum(part.controls for part in parts.values())
        return cls(tuple(sources), tuple(omissions), findings, controls)

    def only(self, name: str, first: bool = False) -> "Receipt":
        """Narrow the receipt to one question.

        Args:
            name: The question's name.
            first: Whether it is the first, to which any rows without a question belong.

        Returns:
            Its own sources, rows and findings, and those that all questions share.
        """
        own = (name, "") if first else (name,)
        omissions = (
            LeftOut(it.reason, it.rows[np.asarray(text_column(it.rows, "question").isin(own))])
            for it in self.omissions
        )
        return Receipt(
            tuple(it for it in self.sources if it.question in (own if it.rows else (name, ""))),
            tuple(
                replace(it, rows=it.rows[["source", "line"]]) for it in omissions if len(it.rows)
            ),
            tuple(replace(it, question="") for it in self.findings if it.question in (name, "")),
        )

    def noting(self, *findings: Finding) -> "Receipt":
        """Add remarks.

        Args:
            *findings: What checks found.

        Returns:
            A receipt that has them too. This one is unchanged.
        """
        return self + Receipt(findings=findings)

    @property
    def notes(self) -> tuple[str, ...]:
        """The sentences of the `findings`."""
        return tuple(map(str, self.findings))

    @property
    def date_order(self) -> DateOrder:
        """Either "month first" or "day first", as the last source to show it has it; else ""."""
        shown = (each.date_order for each in reversed(self.sources))
        return next((order for order in shown if order not in ("", "as before")), "")

    @property
    def read(self) -> int:
        """Judgment rows in all sources."""
        return sum(source.rows for source in self.sources)

    @property
    def kept(self) -> int:
        """Judgment rows that were not left out."""
        return self.read - sum(self.reasons.values())

    @property
    def reasons(self) -> dict[str, int]:
        """How many rows were left out for each reason."""
        counts: dict[str, int] = {}
        for omission in self.omissions:
            counts[omission.reason] = counts.get(omission.reason, 0) + len(omission.rows)
        return counts

    def left_out(self) -> pd.DataFrame:
        """List the rows that were not used.

        Returns:
            The `source`, `line` and `reason` of each, in the order of the files.
        """
        parts = [omission.rows.assign(reason=omission.reason) for omission in self.omissions]
        if not parts:
            return pd.DataFrame(columns=["source", "line", "reason"])
        rows = pd.concat(parts).astype({"source": "str"})
        return rows.sort_values(["source", "line"], ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """Summarise the receipt, ready for JSON.

        Returns:
            The keys `sources`, `read`, `kept`, `left_out` (a count for each reason) and `notes`,
                and `controls` if there are any.
        """
        return {
            "sources": [
                {key: it for key, it in asdict(source).items() if it or key != "date_order"}
                for source in self.sources
            ],
            "read": self.read,
            "kept": self.kept,
            "left_out": self.reasons,
            "notes": list(self.notes),
            # A corpus's digest covers this dictionary, so without controls it has no such key.
            **({"controls": self.controls} if self.controls else {}),
        }
