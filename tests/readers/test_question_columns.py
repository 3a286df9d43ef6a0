"""Tables with columns for several questions. All data is made up."""

import random

import pandas as pd
import pytest

from cmpa_core import InputError, load
from tests.corpus.findings import said
from tests.readers.exports import offered, questions, upload


def answers(item, draw):
    """Whether an item is rude, of what kind if so, and how clear it is."""
    rude = (item % 2 == 0) != (draw.random() < 0.15)
    kind = ["Insult", "Threat", "Slur"][item % 3 if draw.random() < 0.85 else draw.randrange(3)]
    clarity = min(5, max(1, item % 5 + 1 + draw.choice([-1, 0, 0, 1])))
    return ["Yes" if rude else "No", kind if rude else "", clarity]


def read(header, rows):
    return load(upload(pd.DataFrame(rows, columns=header).to_csv(index=False)))


def people(corpus):
    return {*corpus.judgments["annotator"]}


@pytest.mark.parametrize("outcome", ["rating", "group"])
def test_the_outcome_of_numbered_annotators_is_nobody(outcome):
    draw, rows = random.Random(0), []
    for item in range(40):
        given = [answers(item, draw)[::2] for _ in range(5)]
        usual = [max(each, key=each.count) for each in zip(*given, strict=True)]
        rows.append([f"{item}.png", *(cell for each in (*given, usual) for cell in each)])
    header = [f"{name}_{who}" for who in (*"12345", outcome) for name in ("pen", "hair")]
    corpus = read(["img_id", *header], rows)
    assert questions(corpus) == ["pen", "hair"]
    assert people(corpus) == {*"12345"}


def test_a_named_person_beside_numbered_ones_stays():
    draw = random.Random(0)
    rows = [[n, *(cell for _ in range(4) for cell in answers(n, draw)[::2])] for n in range(60)]
    header = [f"{name}_{who}" for who in (*"123", "maria") for name in ("pen", "hair")]
    assert people(read(["img_id", *header], rows)) == {*"123", "maria"}


def test_a_form_that_repeats_its_questions_for_each_item():
    draw = random.Random(0)
    header = [h for n in range(1, 13) for h in (f"Is post {n} rude?", "What kind?", "How clear?")]
    rows = [
        [f"p{who}@example.org", *(cell for n in range(12) for cell in answers(n, draw))]
        for who in range(6)
    ]
    corpus = read(["Email Address", *header], rows)
    assert questions(corpus) == ["Is post rude?", "What kind?", "How clear?"]
    assert len(people(corpus)) == 6
    assert corpus.judgments["markable"].nunique() == 12


def test_repeated_questions_are_not_paired_with_items_in_another_order():
    draw, order = random.Random(0), [*range(12, 0, -1)]
    header = [h for n in order for h in (f"Is post {n} rude?", "How clear?")]
    rows = [
        [f"p{who}@example.org", *(cell for n in order for cell in answers(n, draw)[::2])]
        for who in range(6)
    ]
    table = pd.DataFrame(rows, columns=["Email Address", *header]).to_csv(index=False)
    assert not any("--question" in flags for flags in offered(upload(table)))


def test_the_first_of_several_columns_of_one_name_is_no_outcome():
    draw = random.Random(0)
    rows = [[n, *(answers(n, draw)[2] for _ in range(3))] for n in range(40)]
    table = pd.DataFrame(rows, columns=["item", *["Clarity"] * 3]).to_csv(index=False)
    assert len(people(load(upload(table), layout="wide"))) == 3


def test_a_field_of_every_annotator_is_a_question_even_without_agreement():
    draw = random.Random(0)
    rows = [
        [n, *(cell for _ in range(4) for cell in (answers(n, draw)[2], draw.randrange(2)))]
        for n in range(60)
    ]
    header = [f"{name}_{who}" for who in "1234" for name in ("hair", "pen")]
    assert questions(read(["img_id", *header], rows)) == ["hair", "pen"]


@pytest.mark.parametrize("scale", ["warmth_1to5", "Warmth [1-5]", "fluency"])
def test_a_scale_on_which_nobody_agrees_is_still_a_question(scale):
    draw = random.Random(0)
    rows = [
        [n, who, answers(n, draw)[0], draw.randint(1, 5), draw.randint(1, 5)]
        for n in range(60)
        for who in ("ann", "bob", "cy")
    ]
    corpus = read(["item", "annotator", "rude", scale, "confidence (1-5)"], rows)
    assert questions(corpus) == ["rude", scale]
    assert corpus.only(scale).kind.name == "rating"


def long_rows(cells):
    draw = random.Random(0)
    return [[n, who, *cells(n, draw)] for n in range(60) for who in ("ann", "bob", "cy")]


@pytest.mark.parametrize("name", ["expression", "target_status"])
def test_a_column_of_answers_without_agreement_is_asked_about(name):
    rows = long_rows(lambda n, draw: [answers(n, draw)[0], draw.choice(["open", "veiled"])])
    table = pd.DataFrame(rows, columns=["item", "annotator", "rude", name]).to_csv(index=False)
    assert [name in flags for flags in offered(upload(table))] == [True, False]
    assert questions(load(upload(table), question=["rude", name])) == ["rude", name]


def test_the_status_of_an_assignment_is_no_answer():
    rows = long_rows(lambda n, draw: [answers(n, draw)[0], draw.choice(["approved", "submitted"])])
    assert len(read(["item", "annotator", "rude", "assignment_status"], rows).questions) == 1


@pytest.mark.parametrize("cell", ["4r", "not sure about this one"])
@pytest.mark.parametrize("blanks", [0, 9])
def test_a_word_among_ratings_leaves_them_ratings(cell, blanks):
    rows = long_rows(lambda n, draw: answers(n, draw)[2:])
    rows[7][2] = cell
    for row in rows[20 : 20 + blanks]:
        row[2] = "n/a"
    corpus = read(["item", "annotator", "label"], rows)
    assert corpus.kind.name == "rating"
    assert len(corpus.judgments) == len(rows) - 1 - blanks
    assert f"{cell} in export.csv, line 9" in said(corpus, "slips")


def test_a_misspelt_question_is_refused_with_its_line():
    rows = [
        [n, who, name, label]
        for n, who, *given in long_rows(lambda n, draw: answers(n, draw)[::2])
        for name, label in zip(("rudeness", "clarity"), given, strict=True)
    ]
    rows[7][2] = "clarty"
    with pytest.raises(InputError, match=r"line 9: .*'clarty'.*'clarity'"):
        read(["item", "annotator", "question", "label"], rows)
