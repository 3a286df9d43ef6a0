"""A corpus of several questions: each is built alone, over the same items, and they are stacked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.build import build_corpus
from cmpa_core.corpus.columns import counted, error_at, text_column
from cmpa_core.corpus.follow_ups import found_conditions, stated_conditions, with_conditions
from cmpa_core.corpus.question import Question, no_such_question, pick_one
from cmpa_core.corpus.raw import RawCorpus, stack_by_question
from cmpa_core.corpus.receipt import Receipt
from cmpa_core.corpus.tables import BY_QUESTION, Corpus

Given = TypeVar("Given")
Made = TypeVar("Made")


def build_questions(
    raw: RawCorpus,
    asked: Question,
    follow_ups: Sequence[str] | None = (),
    *,
    unjudged: bool = False,
) -> Corpus:
    """`build_corpus` for any number of questions.

    Args:
        raw: The tables.
        asked: The questions, put `together`.
        follow_ups: What the user said of conditions; the others are found. With None, the
            questions keep those that they have.
        unjudged: As for `build_corpus`.
    """
    if len(questions := asked.parts) == 1:
        if follow_ups:
            remedy = "Read the earlier question too, or leave the follow-up out."
            raise InputError("A follow-up needs two questions, and there is one.", remedy)
        return build_corpus(raw, asked, unjudged=unjudged)
    rows = split(raw, [each.name for each in questions])
    pairs = {each.name: (rows[each.name], each) for each in questions}
    parts = for_each(pairs, lambda pair: build_corpus(*pair, unjudged=unjudged))
    items = pd.concat(each.markables[["document", "markable"]] for each in parts.values())
    first = next(iter(parts.values())).markables
    if not all(each.markables.equals(first) for each in parts.values()):
        # With every item declared to every question, an item has one number in all.
        declared = pd.concat([raw.markables, items.drop_duplicates()], ignore_index=True)
        for name, (own, question) in pairs.items():
            parts[name] = build_corpus(
                replace(own, markables=declared), question, unjudged=unjudged
            )
    if follow_ups is None:
        return stack(with_conditions(parts, {each.name: each.condition for each in questions}))
    conditions = found_conditions(parts, stated_conditions(follow_ups, parts))
    return stack(with_conditions(parts, conditions))


@contextmanager
def naming(question: str) -> Iterator[None]:
    """A context in which an error says which question it is about."""
    try:
        yield
    except InputError as error:
        cause = f"In the question {question!r}: {error.cause}"
        raise InputError(cause, error.remedy, error.source, error.line) from error


def question_in(corpus: Corpus, name: str) -> Corpus:
    """The corpus of the question that someone named. Only where there is one may they name none."""
    if not name and corpus.parts:
        raise pick_one(list(corpus.parts))
    if name and name not in (names := [each.name for each in corpus.questions]):
        raise no_such_question(name, names)
    return corpus.only(name) if name else corpus


def for_each(parts: Mapping[str, Given], make: Callable[[Given], Made]) -> dict[str, Made]:
    """What a function makes of each question's part. An error says which it is about."""
    made = {}
    for name, part in parts.items():
        with naming(name):
            made[name] = make(part)
    return made


def stack(parts: Mapping[str, Corpus]) -> Corpus:
    """One corpus from those of several questions, which have the same items."""
    tables = {
        table: stack_by_question({name: getattr(each, table) for name, each in parts.items()})
        for table in BY_QUESTION
    }
    for column, values in tables["judgments"].select_dtypes("category").items():
        if column not in ("mode", "question"):
            tables["judgments"][column] = values.cat.set_categories(sorted(values.cat.categories))
    told = [each.facts for each in parts.values()]
    facts = pd.concat(told).loc[lambda rows: ~rows.index.duplicated()].sort_index()
    return replace(
        next(iter(parts.values())),
        **tables,
        kind=Question.together([each.asked for each in parts.values()]).kind,
        receipt=Receipt.of_questions({name: each.receipt for name, each in parts.items()}),
        facts=told[0] if len(facts) == len(told[0]) else facts.astype("category"),
        question_name="",
        rivals=(),
        condition=None,
    )


def split(raw: RawCorpus, names: Sequence[str]) -> dict[str, RawCorpus]:
    """The rows of each question. Gold and the like that name none go by their labels."""
    raw = replace(raw, choices={name: raw.choices.get(name, raw.choice) for name in names})
    for table in ("gold", "controls", "machines"):
        if len(rows := getattr(raw, table)):
            placed, notes = _placed(rows, raw, table)
            raw = replace(raw, **{table: placed}, receipt=raw.receipt.noting(*notes))  # type: ignore[arg-type]
    return {name: raw.only(name) for name in names}


def _placed(rows: pd.DataFrame, raw: RawCorpus, table: str) -> tuple[pd.DataFrame, list[Finding]]:
    """The rows, each under the name of a question, and a note on those of an unknown one."""
    rows = rows.assign(**{it: text_column(rows, it) for it in ("question", "label", "source")})
    given = rows["question"].astype("str")
    spelled = {name.casefold(): name for name in raw.choices}
    question = given.where(given.isin(raw.choices), given.str.casefold().map(spelled).fillna(given))
    unnamed = ((question == "") & (rows["label"] != "")).to_numpy()
    for source in rows.loc[unnamed, "source"].unique():
        own = unnamed & (rows["source"] == source).to_numpy()
        question[own] = question_using(rows[own], raw, table)
    unknown = question[~question.isin([*raw.choices, ""])]
    what = f"Rows of {table} for a question that the judgments lack"
    return rows.assign(question=question), counted("question_unknown", what, unknown)


def question_using(rows: pd.DataFrame, raw: RawCorpus, table: str) -> str:
    """The one question in whose answers most of these labels occur."""
    labels = rows["label"].astype("str").str.casefold()
    answers = {name: text_column(raw.only(name).judgments, "label") for name in raw.choices}
    using = [
        name
        for name, given in answers.items()
        if labels.isin(given.categories.str.casefold()).mean() > 0.5
    ]
    if len(using) != 1:
        cause = f"These rows of {table} do not say which question they answer."
        remedy = f"Add a column named question, with one of: {', '.join(raw.choices)}."
        raise error_at(rows.assign(line=0), cause, remedy)
    return using[0]
