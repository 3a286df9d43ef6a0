import json

import pandas as pd
import pytest

from cmpa_core import InputError, load
from tests.readers.exports import VOTES, gold, questions, table, texts, upload, votes


def row(item, who, *tasks, **more):
    clock = {"started_at": "2024-03-31T14:04:48.000Z", "finished_at": "2024-03-31T14:05:00.500Z"}
    subject = {"retired": {"id": 9}, "Filename": f"{item}.jpg", "site": "north"}
    return {
        "classification_id": f"{item}{who}",
        "user_name": who,
        "user_id": "",
        "workflow_id": 7,
        "created_at": "2024-03-31 14:05:00 UTC",
        "gold_standard": "",
        "metadata": json.dumps(clock),
        "annotations": json.dumps(tasks),
        "subject_data": json.dumps({item: subject}),
        "subject_ids": item,
    } | more


def task(name, value, wording="Mood?"):
    return {"task": name, "task_label": wording, "value": value}


def moods(*more):
    return [row(item, who, task("T0", label), *more) for item, who, label in VOTES]


def labels(rows, **choices):
    return [label for _, _, label in votes(load(upload(table(rows)), **choices))]


def test_the_subject_is_the_item_and_marks_on_it_are_no_question():
    corpus = load(upload(table(moods(task("T1", [{"x": 1, "y": 2, "tool": 0}])))))
    assert (votes(corpus), texts(corpus)["2"]) == (VOTES, "2.jpg")
    assert set(corpus.judgments["seconds"]) == {12.5}
    assert set(corpus.judgments["time"]) == {pd.Timestamp("2024-03-31 14:05")}


def test_a_copy_without_names_goes_by_user_ids():
    rows = [each | {"user_id": each.pop("user_name")} for each in moods()]
    assert votes(load(upload(table(rows)))) == VOTES


def test_each_task_is_a_question():
    export = upload(table(moods(task("T2", "Yes", "Snow?\n*Look closely*"))))
    assert questions(load(export)) == ["T0", "T2"]
    assert {*load(export, question="T2").judgments["label"]} == {"Yes"}


def test_rows_without_the_task_are_in_the_receipt():
    rows = [*moods(), row("4", "ann", task("T1", "Yes")), row("5", "ann", task("T0", None))]
    receipt = load(upload(table(rows)), question="T0").receipt
    assert (receipt.read, receipt.kept, receipt.reasons) == (8, 6, {"no label": 2})


@pytest.mark.parametrize(
    ("given", "label"),
    [
        (task("T0", [{"choice": "FOX", "answers": {"HOWMANY": "1"}}]), "FOX"),
        (task("T0", [{"select_label": "Land", "value": "a1", "label": "Peru"}]), "Peru"),
        (task("T5", [task("T0", "Yes")], None), "Yes"),
    ],
)
def test_surveys_dropdowns_and_combos_give_labels(given, label):
    assert labels([row("1", "ann", given)]) == [label]


def test_multiple_choice_is_ticks_and_nothing_ticked_is_an_answer():
    given = {"ann": ["Snow", "Road"], "bob": ["Road", "Snow"], "cy": []}
    rows = [row("1", who, task("T0", ticks)) for who, ticks in given.items()]
    assert labels(rows) == ['["Road", "Snow"]', '["Road", "Snow"]', "[]"]


def test_two_workflows_that_ask_different_things_are_not_mixed():
    rows = [*moods(), row("1", "cy", task("T0", "Yes", "Snow?"), workflow_id=8)]
    assert questions(load(upload(table(rows)))) == ["7/T0", "8/T0"]
    assert labels(rows, question="8/T0") == ["Yes"]


def test_gold_standard_rows_are_gold_where_they_agree():
    given = [("1", "eve", "glad"), ("2", "eve", "sad"), ("2", "zed", "glad")]
    experts = [row(item, who, task("T0", x), gold_standard="true") for item, who, x in given]
    corpus = load(upload(table(moods() + experts)))
    assert (votes(corpus), gold(corpus)) == (VOTES, {"1": "glad"})
    assert corpus.receipt.reasons == {"ground truth, used as gold": 3}


def test_a_cell_that_was_cut_short_is_named():
    with pytest.raises(InputError, match="line 8: The JSON under 'annotations' is broken"):
        labels([*moods(), row("4", "ann", annotations='[{"task": "T0", "val')])
