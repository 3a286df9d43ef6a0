"""Finding the kind of label in the registry: from a name, from answers, or from stored JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus, Question, RawCorpus
from cmpa_core.corpus.columns import text_column
from cmpa_core.corpus.kind import LabelKind
from cmpa_core.corpus.label_choice import LabelChoice
from cmpa_core.corpus.question import Condition
from cmpa_core.corpus.stacking import build_questions, naming
from cmpa_core.kinds import DEFAULT, KINDS, supplied


def kind_of(choice: LabelChoice) -> LabelKind:
    """The kind that was chosen, with its options; plain classes if none was."""
    choice = checked(choice)
    return supplied(choice.label_type or DEFAULT, "labels", LabelKind).of(choice)


def every_kind() -> tuple[LabelKind, ...]:
    """Each registered kind, without options."""
    return tuple(kind_of(LabelChoice(name)) for name in KINDS)


def checked(choice: LabelChoice) -> LabelChoice:
    """Refuse an unknown kind, or an option of another. An option implies the kind that takes it."""
    label_type = choice.label_type
    if label_type is not None and label_type not in KINDS:
        raise InputError(f"{label_type!r} is not a label type.", f"Use {', '.join(KINDS)}.")
    for option in (name for name, value in vars(choice).items() if value and name != "label_type"):
        takers = [kind.name for kind in every_kind() if option in kind.takes]
        if (label_type := label_type or takers[0]) not in takers:
            needs = " or ".join(takers)
            cause = f"A {option} is only for the label type {needs}, and this is {label_type}."
            raise InputError(cause, f"Leave the {option} out, or choose {needs}.")
    return replace(choice, label_type=label_type)


def question_of(raw: RawCorpus) -> Question:
    """The question that the tables answer, or several put `together`.

    Its kind is the one that was chosen. Classes, which any labels could be, give way to a kind
    that the format fixes or whose own notation the labels are in.
    """
    if len(names := raw.questions) > 1:
        return Question.together([_question_named(name, raw.only(name)) for name in names])
    sources = raw.receipt.sources
    name = next((each.question for each in sources if each.question), "")
    said = raw.choice.label_type
    if said not in (None, DEFAULT):
        if raw.fixed_kind not in ("", said):
            cause = f"It holds {raw.fixed_kind}, which cannot be read as the label type {said}."
            source = sources[0].name if len(sources) == 1 else None
            raise InputError(cause, "Leave the label type out.", source)
        return Question(kind_of(raw.choice), name)
    if raw.fixed_kind:
        return Question(kind_of(LabelChoice(raw.fixed_kind)), name)
    labels = text_column(raw.judgments, "label")
    labels = labels[labels != ""] if "" in labels.categories else labels
    if owner := owner_of(labels):
        return Question(owner, name)
    return Question(kind_of(raw.choice), name, () if said else _rivals())


def _question_named(name: str, raw: RawCorpus) -> Question:
    with naming(name):
        return replace(question_of(raw), name=name)


def owner_of(labels: pd.Categorical) -> LabelKind | None:
    """The kind in whose own notation these labels are, if there is one."""
    return next((kind for kind in every_kind() if kind.owns(labels)), None)


def question_from(stored: Mapping[str, Any]) -> Question:
    """The question whose `to_dict()` this is."""
    kind = kind_of(LabelChoice.of(stored["kind"], **stored["options"]))
    earlier, answers = stored.get("condition", ("", ()))
    condition = Condition(earlier, tuple(answers)) if earlier else None
    return Question(kind, stored["name"], _rivals() if stored["assumed"] else (), condition)


def corpus_of(raw: RawCorpus, follow_ups: Sequence[str] = ()) -> Corpus:
    """Build the corpus of tables whose questions are not known yet."""
    return build_questions(raw, question_of(raw), follow_ups)


def _rivals() -> tuple[LabelKind, ...]:
    return tuple(kind for kind in every_kind() if kind.name != DEFAULT)
