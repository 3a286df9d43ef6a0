"""Sets of ticks, in each way that people and platforms write them."""

import json
from itertools import permutations

import pandas as pd
import pytest

from cmpa_core import InputError, load
from cmpa_core.core import limits
from cmpa_core.readers import Upload

SETS = [["cat", "dog"], ["cat"], [], ["cat", "dog"]]
KEYS = [("p1", "ann"), ("p1", "bob"), ("p2", "ann"), ("p2", "bob")]


def table(cells, keys=KEYS):
    return pd.DataFrame(keys, columns=["item", "annotator"]).assign(label=cells)


def sets_in(rows):
    return [json.loads(label) for label in rows["label"]]


def upload(text, name="answers.csv"):
    return Upload(name, text.encode())


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (['["dog", "cat"]', '["cat"]', "[]", '["cat","dog","cat"]'], None),
        (["['dog', 'cat']", "['cat']", "[]", "['cat' 'dog']"], None),
        (["[dog] [cat]", "[cat] [cat]", "", "[cat], [Dog]"], None),
        (["dog\ncat", "cat", "", "cat\r\ndog\n"], None),
        (["dog; cat", "cat;", "", "cat;dog"], ";"),
        (["[dog, cat]", "[cat]", "[]", "[cat,dog]"], ","),
        ([["dog", "cat"], ["cat"], [], ["cat", "dog"]], None),
    ],
)
def test_every_notation_gives_the_same_sets(cells, separator):
    rows = table(cells)
    corpus = load(rows, label_type="multi", separator=separator)
    assert [sorted(name.lower() for name in each) for each in sets_in(corpus.judgments)] == SETS
    assert len(corpus.kind.options) == 2
    assert corpus.receipt.read == corpus.receipt.kept == 4


def test_a_row_for_each_tick_is_gathered_in_answers_and_gold():
    keys = [KEYS[n] for n in (0, 1, 2, 3, 0, 3, 3)]
    rows = table(["dog", "cat", "", "cat", "cat", "dog", "dog"], keys)
    gold = pd.DataFrame({"item": ["p1", "p1"], "label": ["Dog", "cat"]})
    corpus = load(rows, gold=gold, label_type="multi")
    assert sets_in(corpus.judgments) == SETS
    assert sets_in(corpus.gold) == [["cat", "dog"]]
    assert corpus.receipt.read == 4


def test_ticks_at_another_time_are_another_answer():
    times = ["2024-01-01 10:00"] * 2 + ["2024-01-02 10:00"]
    rows = table(["cat", "dog", "dog"], KEYS[:1] * 3).assign(time=times)
    assert sets_in(load(rows, label_type="multi").judgments) == [["cat", "dog"], ["dog"]]


def test_an_empty_cell_of_a_wide_sheet_is_no_answer():
    sheet = upload("item,ann,bob\np1,cat;dog,\np2,[],dog\n")
    corpus = load(sheet, layout="wide", separator=";")
    assert sorted(sets_in(corpus.judgments)) == [[], ["cat", "dog"], ["dog"]]


FIGURE_EIGHT = (
    '_unit_id,_worker_id,pet,pet_gold\n1,a,"dog\ncat","cat\ndog"\n1,b,cat,"cat\ndog"\n2,a,,\n'
)


def test_figure_eights_checkboxes_load_as_ticks_unasked():
    corpus = load(upload(FIGURE_EIGHT))
    assert sets_in(corpus.judgments) == SETS[:3]
    assert sets_in(corpus.gold) == SETS[:1]
    with pytest.raises(InputError, match="several lines"):
        load(upload(FIGURE_EIGHT), label_type="class")


@pytest.mark.parametrize(
    "header",
    [
        "HITId,WorkerId,Answer.has.cat,Answer.has.dog",
        "HITId,WorkerId,Answer.cat.on,Answer.dog.on",
        "INPUT:image,ASSIGNMENT:worker_id,OUTPUT:cat,OUTPUT:dog",
    ],
)
def test_a_column_for_each_box_is_one_answer_even_with_nothing_ticked(header):
    rows = "p1,ann,true,true\np1,bob,true,false\np2,ann,false,false\np2,bob,true,true\n"
    assert sets_in(load(upload(f"{header}\n{rows}"), label_type="multi").judgments) == SETS


def test_prodigys_choices_are_sets():
    tasks = [
        {"_input_hash": item, "_annotator_id": who, "answer": "accept", "accept": ticks[::-1]}
        | {"config": {"choice_style": "multiple"}}
        for (item, who), ticks in zip(KEYS, SETS, strict=True)
    ]
    export = upload("\n".join(map(json.dumps, tasks)), "db.jsonl")
    assert sets_in(load(export, label_type="multi").judgments) == SETS


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["", "[]", "", ""], {"label_type": "multi"}, "Nothing is ticked in any answer"),
        (["a"] * 4, {"label_type": "boxes"}, "not a label type"),
        (["a"] * 4, {"label_type": "class", "separator": ";"}, "only for the label type multi"),
    ],
)
def test_bad_choices_are_refused(cells, options, cause):
    with pytest.raises(InputError, match=cause):
        load(table(cells), **options)


def test_too_many_answers_times_options_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TICK_DECISIONS", 7)
    with pytest.raises(InputError, match="answers × options"):
        load(table(SETS), label_type="multi")


def test_ticks_read_without_their_separator_are_warned_of():
    cells = ["cat;dog", "cat", "dog", "dog;cat"]
    (warning,) = load(table(cells), label_type="multi").kind_warnings
    assert "--separator ';'" in str(warning)
    assert not load(table(cells), separator=";").kind_warnings
    listed = [["cat;dog", "cat"], ["cat"], ["dog"], ["cat;dog"]]
    assert not load(table(listed), label_type="multi").kind_warnings


def test_many_joined_ticks_are_read_as_such_and_as_classes_are_refused():
    cells = [*"abcdefghijkl", *map("|".join, permutations("abcdefghijkl", 2))]
    rows = table(cells, [(n, "ann") for n in range(len(cells))])
    assert len(load(rows).kind.options) == 12
    for label_type in ("class", "multi"):
        with pytest.raises(InputError, match=r"--separator '\|'"):
            load(rows, label_type=label_type)
