"""Tables in other containers than delimited text, and in other shapes than long."""

import gzip
import io
import json
from datetime import datetime

import pandas as pd
import pytest
from openpyxl import Workbook

from cmpa_core import InputError, load
from cmpa_core.core import limits
from tests.corpus.findings import codes, said
from tests.readers.exports import (
    TEXTS,
    VOTES,
    gold,
    json_lines,
    offered,
    questions,
    texts,
    upload,
    votes,
)

HEADER = ["item", "worker", "label"]
FRAME = pd.DataFrame(VOTES, columns=HEADER).astype({"item": int})
RECORDS = FRAME.to_dict("records")
WIDE = "item,ann,bob\n1,glad,glad\n2,sad,glad\n3,sad,sad\n"


def workbook(**sheets):
    book, content = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


CONTAINERS = {
    "xlsx": workbook(votes=[HEADER, *FRAME.to_numpy().tolist()]),
    "xlsx with a title": workbook(votes=[["Votes"], [], *([None, *r] for r in [HEADER, *VOTES])]),
    "parquet": FRAME.to_parquet(),
    "parquet, typed": FRAME.astype({"item": float, "label": "category"}).to_parquet(),
    "json lines": json_lines(RECORDS),
    "json lines, spaced": json_lines(RECORDS).replace("\n", "\r\n\r\n").encode("utf-16"),
    "json array": json.dumps(RECORDS, indent=1),
    "json array, wrapped": json.dumps({"count": 6, "results": RECORDS}),
    "gzip of csv": gzip.compress(FRAME.to_csv(index=False).encode()),
    "gzip of parquet": gzip.compress(FRAME.to_parquet()),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_votes_whatever_its_name(name):
    assert votes(load(upload(CONTAINERS[name]))) == VOTES


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("xlsx", "damaged"),
        ("parquet", "Parquet file is damaged"),
        ("json lines", "line 6: The JSON is broken"),
        ("gzip of csv", "gzip file is damaged"),
    ],
)
def test_a_file_that_was_cut_short_is_named_as_damaged(name, cause):
    with pytest.raises(InputError, match=cause):
        load(upload(CONTAINERS[name][:-12]))


@pytest.mark.parametrize("name", ["xlsx", "parquet", "json lines"])
def test_a_table_past_the_limit_of_cells_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        load(upload(CONTAINERS[name]))


def test_a_text_that_is_stored_once_counts_in_every_row(monkeypatch):
    text = "long " * 1000
    frame = pd.DataFrame({"item": range(50), "worker": "a", "label": "y", "text": text})
    wide = ",".join(["item,text", *map(str, range(50))]) + f"\n1,{text}" + ",y" * 50
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    for content in (frame.to_parquet(), wide):
        with pytest.raises(InputError, match="characters in its rows"):
            load(upload(content), layout="wide")


def test_a_gzip_that_unpacks_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "FREELY_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="times its size"):
        load(upload(gzip.compress(bytes(10**7))))


def test_typed_cells_read_like_their_text():
    noon = datetime(2024, 3, 4, 12)
    rows = [[*HEADER, "time", "seconds"], ["007", 7.0, True, noon, 2.5], [7, 8, None, noon, 1]]
    corpus = load(upload(workbook(votes=rows)))
    assert votes(corpus) == [("007", "7", "true")]
    assert corpus.judgments.loc[0, ["time", "seconds", "line"]].tolist() == [noon, 2.5, 2]
    assert corpus.receipt.left_out()["line"].tolist() == [3]


def test_long_ids_keep_every_digit_beside_a_missing_one():
    ids = [2**62 + 1, None]
    frame = pd.DataFrame({"item": pd.array(ids, "Int64"), "worker": "a", "label": "y"})
    records = [{"item": each, "worker": "a", "label": "y"} for each in ids]
    for content in (frame.to_parquet(), json_lines(records)):
        assert votes(load(upload(content))) == [(str(ids[0]), "a", "y")]


def test_inner_objects_have_dotted_headers():
    export = upload(json_lines([{"item": 1, "by": {"name": "ann"}, "label": "half"}]))
    assert votes(load(export, columns={"annotator": "by.name"})) == [("1", "ann", "half")]


def test_sheets_are_merged_each_as_what_it_is():
    book = workbook(
        about=[["Collected in May"]],
        monday=[HEADER, *VOTES[:3]],
        tuesday=[HEADER, *VOTES[3:]],
        hidden=[HEADER, ["9", "zed", "odd"]],
        gold=[["item", "label"], [1, "glad"]],
        sentences=[["item", "text"], *TEXTS.items()],
    )
    corpus = load(upload(book, "job.xlsx"))
    assert (votes(corpus), gold(corpus), texts(corpus)) == (VOTES, {"1": "glad"}, TEXTS)
    assert corpus.judgments["source"][3] == "job.xlsx [tuesday]"
    assert codes(corpus) == ["sheets_skipped"] and "'about'" in said(corpus, "sheets_skipped")


def test_sheets_that_contradict_each_other_are_questions():
    book = upload(workbook(mood=[HEADER, *VOTES], topic=[HEADER, ["1", "ann", "food"]]))
    assert questions(load(book)) == ["mood", "topic"]
    assert votes(load(book, question="mood")) == VOTES
    assert votes(load(book, question="topic")) == [("1", "ann", "food")]


def test_files_that_contradict_each_other_are_noted():
    files = (upload(f"item,worker,label\n1,a,{label}\n", f"{label}.csv") for label in "xy")
    assert ": 1." in said(load(*files), "answers_differ")


def test_a_column_of_questions_is_picked_from():
    table = upload("item,worker,question,label\n1,a,mood,sad\n1,a,topic,food\n")
    assert questions(load(table)) == ["mood", "topic"]
    assert votes(load(table, question="topic")) == [("1", "a", "food")]
    apart = (upload(f"item,worker,question,label\n1,a,{name},y\n", name) for name in "pq")
    assert questions(load(*apart)) == ["p", "q"]
    with pytest.raises(InputError, match="no question 'topic'"):
        load(FRAME, question="topic")


@pytest.mark.parametrize("name", ["id", "question"])
def test_a_vague_header_names_the_items_only_if_its_values_repeat(name):
    assert votes(load(FRAME.rename(columns={"item": name}))) == VOTES
    assert offered(FRAME.drop(columns="item").assign(**{name: range(6)}))


@pytest.mark.parametrize(
    "wide",
    [
        upload(WIDE),
        upload(WIDE.replace("item", "Tweet")),
        upload(WIDE.replace("item", "").replace(",", ";")),
        upload("Moods, May 2024\n\n" + WIDE),
        upload("ann,bob\nglad,glad\nsad,glad\nsad,sad\n"),
        upload(workbook(moods=[["Moods"], *(line.split(",") for line in WIDE.splitlines())])),
        FRAME.pivot(index="item", columns="worker", values="label"),
    ],
)
def test_a_wide_table(wide):
    assert votes(load(wide, layout="wide")) == VOTES


def test_a_wide_table_with_gaps_gold_texts_and_remarks():
    rows = ["1,One,glad,glad,,hard", "2,Two,,sad,glad,unsure", "3,Three,,N/A,sad,ask Kim"]
    corpus = load(upload("\n".join(["id,text,gold,ann,bob,remarks", *rows])), layout="wide")
    assert corpus.judgments["annotator"].tolist() == ["ann", "ann", "bob", "ann", "bob"]
    assert (gold(corpus), texts(corpus)["2"]) == ({"1": "glad"}, "Two")
    assert corpus.receipt.read == 5
    assert "'remarks'" in said(corpus, "unused_columns")
    assert "'N/A'" in said(corpus, "likely_missing")


def test_an_annotator_with_labels_of_their_own_is_still_one():
    corpus = load(upload("item,ann,bob\n1,calm,sad\n2,glad,sad\n3,sad,sad\n"), layout="wide")
    assert corpus.receipt.kept == 6


def test_row_numbers_beside_numeric_labels_are_not_an_annotator():
    frame = pd.DataFrame({"item": list("abcdef"), "ann": [0, 1] * 3, "bob": [1, 1, 0] * 2})
    corpus = load(upload(frame.to_csv()), layout="wide")
    assert set(corpus.judgments["annotator"]) == {"ann", "bob"}


def test_a_real_crowd_is_the_same_in_every_form(shared_data):
    path = shared_data / "crowd" / "rte" / "labels.csv"
    long = pd.read_csv(path, dtype=str)
    wide = long.pivot(index="task", columns="worker", values="label")
    forms = [
        load(upload(long.to_parquet())),
        load(upload(workbook(votes=[list(long), *long.to_numpy().tolist()]))),
        load(upload(long.to_json(orient="records", lines=True))),
        load(upload(wide.astype(float).to_csv()), layout="wide"),
    ]
    expected = sorted(votes(load(path)))
    for corpus in forms:
        assert sorted((item, who, x[0]) for item, who, x in votes(corpus)) == expected


def test_a_wide_table_in_a_folder_with_its_gold(tmp_path):
    (tmp_path / "votes.csv").write_text(WIDE)
    (tmp_path / "gold.csv").write_text("item,label\n1,glad\n")
    (tmp_path / "README.md").write_text("Moods, by two people,\nin May, mostly.\n")
    corpus = load(tmp_path, layout="wide")
    assert (votes(corpus), gold(corpus)) == (VOTES, {"1": "glad"})


def test_a_column_for_each_annotator_needs_no_flag():
    assert votes(load(upload(WIDE))) == VOTES


def test_a_bare_matrix_that_is_too_small_to_tell_is_offered_both_ways():
    flags = offered(upload("0,1,,1\n1,1,1,0\n0,1,1,\n"))
    assert "--layout mace" in flags and any("--layout people" in each for each in flags)


def test_in_maces_layout_items_are_lines_and_annotators_columns():
    corpus = load(
        upload(",,N,V\n\nN,,,N\n"),
        gold=upload("V\n\nN\n", "key"),
        texts=upload("run, run\n\ndog\n", "words"),
        layout="mace",
    )
    assert votes(corpus) == [("1", "3", "N"), ("1", "4", "V"), ("3", "1", "N"), ("3", "4", "N")]
    assert (gold(corpus), texts(corpus)) == ({"1": "V", "3": "N"}, {"1": "run, run", "3": "dog"})


@pytest.mark.parametrize("top", ["Moods of May,,", "ann,bob,cy", "sep=,"])
def test_a_line_above_a_mace_table_is_not_taken_for_an_item(top):
    with pytest.raises(InputError, match="line 1: The line looks like a title"):
        load(upload(top + "\n0,1,1" * 5), layout="mace")


def test_two_mace_tables_are_not_merged_line_by_line():
    corpus = load(upload("0,1\n", "a.csv"), upload("1,1\n", "b.csv"), layout="mace")
    assert corpus.markables["markable"].tolist() == ["a | 1", "b | 1"]


def test_gold_and_texts_in_any_container():
    key = upload(workbook(key=[["id", "truth"], [2, "sad"]]), "key.xlsx")
    words = upload(json_lines({"id": item, "text": text} for item, text in TEXTS.items()))
    corpus = load(FRAME, gold=key, texts=words)
    assert (gold(corpus), texts(corpus)) == ({"2": "sad"}, TEXTS)
