"""These tests need the extra and its model: make test-texts."""

import pytest

from benchmarks.markables import scores
from cmpa_core import InputError, load
from cmpa_core.api.documents import read_documents
from cmpa_core.kinds.anaphora import pipeline
from cmpa_core.readers import Upload

STORY = "The café opened at noon. Its owner was\nlate.\n\nShe had lost the key."


def read(text, encoding="utf-8"):
    return read_documents([Upload("story.txt", text.encode(encoding))])


@pytest.mark.parametrize(
    ("text", "markables"),
    [
        ("She found the key of the shed.", ["She", "the key of the shed", "the shed"]),
        ("His dog barked.", ["His dog", "His"]),
        ("Ann and her brother left.", ["Ann and her brother", "Ann", "her brother", "her"]),
        (
            "He bought apples, pears and plums.",
            ["He", "apples , pears and plums", "apples", "pears", "plums"],
        ),
        ("The man who sang left.", ["The man who sang"]),
        ("The kitchen door opened.", ["The kitchen door"]),
        ("Two of them left.", ["Two of them", "them"]),
        ("They helped the poor.", ["They", "the poor"]),
        ("A well-known poet left.", ["A well-known poet"]),
        ("The mayor, who was late, spoke.", ["The mayor , who was late"]),
        ("The mayor (a baker) spoke.", ["The mayor ( a baker )", "a baker"]),
    ],
)
def test_markables_are_whole_noun_phrases(text, markables):
    assert read(text).markables["text"].tolist() == markables


def test_a_text_is_split_into_sentences_and_paragraphs():
    raw = read(STORY)
    (document,) = raw.documents.to_dict("records")
    assert (document["sentences"], document["paragraphs"]) == ([0, 6, 11], [0, 11])
    assert (document["document"], raw.fixed_kind) == ("story", "anaphora")
    key = raw.markables.iloc[-1]
    assert (key["text"], document["tokens"][key["head_start"]]) == ("the key", "key")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_a_text_reads_the_same_however_it_was_saved(encoding):
    saved = STORY.replace("\n", "\r\n").replace("owner", "own\xader")
    assert read(saved, encoding).markables.equals(read(STORY).markables)


def test_a_text_without_markables_is_named():
    with pytest.raises(InputError, match="No markables"):
        read(" \n")
    raw = read_documents([Upload("a.txt", b"She left."), Upload("b.txt", b"")])
    assert [each.code for each in raw.receipt.findings] == ["no_markables"]


def test_a_missing_model_is_named(monkeypatch):
    monkeypatch.setattr(pipeline, "MODEL", "en_absent")
    pipeline._parser.cache_clear()
    with pytest.raises(InputError, match="spacy download en_absent"):
        read(STORY)


def test_the_real_documents_markables_are_found(shared_data):
    assert scores(load(shared_data / "phrase-detectives"))["f1"]["all"] >= 85
