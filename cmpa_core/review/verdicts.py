"""People's decisions: a verdict is on a markable, and a ruling is on an annotator."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal, get_args

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus

VerdictKind = Literal["accept", "choose", "ambiguous", "problem"]
RulingKind = Literal["confirm", "clear", "exempt"]
VERDICT_NAMES = {
    "accept": "Accepted",
    "choose": "Corrected",
    "ambiguous": "Genuine ambiguity",
    "problem": "Interface or scheme problem",
}


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """A person's decision on one markable. It names its labels, so a refit cannot change it.

    Attributes:
        document: The document's id, or "" if the corpus has no documents.
        markable: The markable's id.
        kind: "accept" the model's label, "choose" another, keep several as "ambiguous", or mark a
            "problem" of the interface or the coding scheme.
        labels: One label for "accept" and "choose". Two or more for "ambiguous", of which chains
            follow the first. A "problem" may have none, which leaves the model's label standing,
            or several, which makes it an ambiguity as well.
        note: A free remark.
        reviewer: Who decided.
        time: ISO 8601 in UTC, set when the verdict is recorded.
        question: Which of several questions it decides; by default, the first.

    Raises:
        InputError: If the kind is unknown, a label is empty, or the number of labels is wrong.

    Examples:
        >>> import cmpa_core as cmpa
        >>> cmpa.Verdict(document="fox", markable="m7", kind="choose", labels=["DO(m2)"]).labels
        ('DO(m2)',)
    """

    document: str
    markable: str
    kind: VerdictKind
    labels: tuple[str, ...] = ()
    note: str = ""
    reviewer: str = ""
    time: str = ""
    question: str = ""

    def __post_init__(self) -> None:
        labels = [self.labels] if isinstance(self.labels, str) else self.labels
        object.__setattr__(self, "labels", tuple(dict.fromkeys(map(str, labels))))
        for name in ("document", "markable"):  # ids are text in a corpus, even those like 7
            object.__setattr__(self, name, str(getattr(self, name)))
        if self.kind not in get_args(VerdictKind):
            choices = ", ".join(get_args(VerdictKind))
            raise InputError(f"{self.kind!r} is not a verdict.", f"Choose one of: {choices}.")
        if "" in self.labels:
            raise InputError("A reading is empty.", "Give a label.")
        if self.kind == "ambiguous" and len(self.labels) < 2:
            raise InputError("An ambiguity has several readings.", "Choose two or more.")
        if self.kind in ("accept", "choose") and len(self.labels) != 1:
            raise InputError("This verdict names one reading.", "Choose exactly one.")


VERDICT_COLUMNS = [each.name for each in fields(Verdict) if each.name != "question"]
"""In a table of one question's verdicts."""


def verdicts_on(name: str, corpus: Corpus, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The verdicts on one of a corpus's questions."""
    first = corpus.questions[0].name
    return [each for each in verdicts if (each.question or first) == name]


@dataclass(frozen=True)
class Ruling:
    """A person's decision on one annotator.

    Attributes:
        annotator: The annotator's id.
        kind: "confirm" that they are a spammer, "clear" them of a flag, or "exempt" them for good.
        note: A free remark.
        reviewer: Who decided.
        time: ISO 8601 in UTC, set when the ruling is recorded.
        judgments: How many judgments the annotator had given by then. A clearing lapses when that
            number has doubled; with 0, it never does.

    Raises:
        InputError: If the kind is unknown.
    """

    annotator: str
    kind: RulingKind
    note: str = ""
    reviewer: str = ""
    time: str = ""
    judgments: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "annotator", str(self.annotator))
        if self.kind not in get_args(RulingKind):
            choices = ", ".join(get_args(RulingKind))
            raise InputError(f"{self.kind!r} is not a ruling.", f"Choose one of: {choices}.")


def verdict_name(kind: str, labels: Sequence[str]) -> str:
    """What a page calls a verdict. A problem with several labels is an ambiguity as well."""
    if kind == "problem" and len(labels) > 1:
        return f"{VERDICT_NAMES['ambiguous']}, and an {VERDICT_NAMES[kind].lower()}"
    return VERDICT_NAMES[kind]


def checked(verdict: Verdict, corpus: Corpus) -> Verdict:
    """The verdict with its labels spelled as the corpus spells them.

    Raises:
        InputError: In anaphora, for a label that is no reading, or that links to nothing.
    """
    if not verdict.labels:
        return verdict
    labels = corpus.kind.parse_verdict(verdict.labels, known_classes(corpus))
    for label in labels:
        _check_link(label, verdict, corpus)
    return replace(verdict, labels=labels)


def known_classes(corpus: Corpus) -> list[str]:
    """The classes that annotators or controls gave."""
    return [*corpus.judgments["label"].cat.categories, *corpus.controls["label"].unique()]


def _check_link(label: str, verdict: Verdict, corpus: Corpus) -> None:
    """Refuse a link to an impossible antecedent, unless an annotator or a control gave that
    link."""
    item = corpus.find_item(verdict.document, verdict.markable)
    if item is None:  # kept for a later export, which may bring the antecedent too
        return
    for name in corpus.kind.antecedents_of(label):
        if corpus.find_item(verdict.document, name) not in (None, item):
            continue
        given = (corpus.judgments, corpus.controls)
        if not any((rows.loc[rows["item"] == item, "label"] == label).any() for rows in given):
            raise InputError(
                f"{label} links to {name!r}, which is not another markable of this document.",
                "Give the antecedent's id.",
            )
