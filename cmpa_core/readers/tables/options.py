"""What the user said about how to read their tables, and asking for what they have not said."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.label_choice import LabelChoice
from cmpa_core.corpus.receipt import DateOrder
from cmpa_core.readers.sources import NotRecognised
from cmpa_core.readers.tables.headers import check_columns, flag, header_key, listed, matching

Kind = Literal["judgments", "gold", "controls", "texts", "annotators", "machines"]
Layout = Literal["long", "wide", "mace"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)


@dataclass(frozen=True)
class TableOptions:
    """The arguments of `load` that bear on tables.

    `earlier_team` has the columns by which a project read its annotators' own files before.
    `first_rules` turns off the guesses that would give a project of the first release other items
    or take answers from it. `first_layouts` also turns off the layouts that it did not know.
    `is_label` says whether people could have given a lower-case label, in a file of machines.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    question: str | None = None
    layout: Layout = "long"
    date_order: DateOrder = ""
    labels: LabelChoice = field(default_factory=LabelChoice)
    missing: tuple[str, ...] = ()
    gold_columns: Mapping[str, str] = field(default_factory=dict)
    annotator_from_file: bool = False
    earlier_team: Mapping[str, str] = field(default_factory=dict)
    first_rules: bool = False
    first_layouts: bool = False
    is_label: Callable[[str], bool] | None = None

    def __post_init__(self) -> None:
        check_columns(self.columns)
        check_columns(self.gold_columns)
        if self.annotator_from_file and (self.layout != "long" or self.columns.get("annotator")):
            cause = "Annotators cannot be named both after their files and by columns."
            raise InputError(cause, "Leave out --annotator-from-file, or the layout or column.")
        if self.layout not in LAYOUTS:
            raise InputError(f"{self.layout!r} is not a layout.", f"Use {', '.join(LAYOUTS)}.")


class WhichQuestion(InputError):
    """The input holds several questions, and the user has not picked one."""

    questions: tuple[str, ...] = ()


def which_question(questions: Sequence[str], source: str | None) -> WhichQuestion:
    """The error that asks for one of `questions`."""
    cause = f"There are answers to {len(questions):,} questions: {listed(questions)}."
    remedy = f"Pick one as the question, as in: {flag('--question', questions[0])}"
    error = WhichQuestion(cause, remedy, source)
    error.questions = tuple(questions)
    return error


def pick_question(
    questions: Sequence[str], wanted: str | None, source: str, others: Sequence[str] = ()
) -> str:
    """The question that was asked for, or the only one. `others` are picked only by name."""
    known = [*questions, *others]
    if wanted:
        meant = matching(known, wanted) or [
            name for name in known if header_key(wanted) in _with_prefixes(name)
        ]
        if not meant:
            remedy = f"Its questions are {listed(known)}. Pick one of them."
            raise NotRecognised(f"It has no question {wanted!r}.", remedy, source)
        questions = meant
    if len(questions or known) > 1:
        raise which_question(questions or known, source)
    return (questions or known)[0]


def _with_prefixes(question: str) -> list[str]:
    """The question as the header of an export spells it."""
    key = header_key(question)
    return [f"output{key}", f"answer{key}", f"answer{key}label"]
