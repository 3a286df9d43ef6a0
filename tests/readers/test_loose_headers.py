"""Headers as people write them, and the flags that errors propose. All data is made up."""

import pytest

from cmpa_core import load
from tests.readers.exports import TEXTS, VOTES, table, texts, upload, votes


def sheet(*headers):
    rows = [(item, who, label, TEXTS[item]) for item, who, label in VOTES]
    return upload(table([{h: c for h, c in zip(headers, row, strict=False) if h} for row in rows]))


@pytest.mark.parametrize(
    "headers",
    [
        ("Sentence ID", "Annotator name", "Label", "Tweet"),
        ("tweetId", "Rater #", "Sentiment", "Tweet text"),
        ("Review Nr.", "Labelled by", "Your rating (1-5)", "Sentence"),
    ],
)
def test_headers_as_people_write_them(headers):
    corpus = load(sheet(*headers))
    assert (votes(corpus), texts(corpus)) == (VOTES, TEXTS)


def test_items_without_ids_are_known_by_their_text():
    corpus = load(sheet("", "Annotator name", "Label", "Tweet"))
    assert votes(corpus) == [(TEXTS[item], who, label) for item, who, label in VOTES]


def test_a_column_that_describes_the_item_is_not_taken_for_the_label():
    rows = "1,ann,news,1\n1,bob,news,0\n2,ann,blog,1\n2,bob,blog,1\n"
    assert {*load(upload("item,worker,Category,toxic\n" + rows)).judgments["label"]} == {"0", "1"}


def test_an_id_of_the_judgment_is_not_the_items():
    rows = "".join(f"{n},{item},{who},{label}\n" for n, (item, who, label) in enumerate(VOTES))
    assert votes(load(upload("ID,Sentence ID,Annotator name,Label\n" + rows))) == VOTES


@pytest.mark.parametrize(
    ("headers", "cells", "seconds"),
    [
        ("start_time,end_time", "2024-03-31 23:59:50,2024-04-01 00:00:10", 20),
        ("Started at,Finished at", "01/02/2024 23:59,02/02/2024 00:01", 120),
        ("Start,End", "1711893900,1711893907", 7),
        ("start,end", "12,19", None),
        ("start_time,end_time", "00:01:05,00:01:09", None),
        ("start,end", "soon,later", None),
    ],
)
def test_a_duration_from_a_start_and_an_end(headers, cells, seconds):
    corpus = load(upload(f"item,worker,label,{headers}\n1,a,y,{cells}\n1,b,y,{cells}\n"))
    assert corpus.judgments["seconds"].dropna().tolist() == ([seconds] * 2 if seconds else [])
