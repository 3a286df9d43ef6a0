import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmpa_core.api.questions import corpus_of
from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus
from tests.corpus.findings import codes, said


def build(labels, gold=(), **columns):
    ids = [f"m{number}" for number in range(len(labels))]
    judgments = pd.DataFrame({"markable": ids, "annotator": "a", "label": labels} | columns)
    key = pd.DataFrame({"markable": ids[: len(gold)], "label": list(gold)})
    return corpus_of(RawCorpus(judgments=judgments, gold=key))


def labels_of(corpus):
    return corpus.judgments["label"].tolist()


def test_spellings_of_a_class_become_its_commonest_and_the_receipt_says_so():
    corpus = build(["Yes", "yes", "yes ", "1", "1.0", "1.5", "01"], gold=["YES", "1.00"])
    assert labels_of(corpus) == ["yes", "yes", "yes", "1", "1", "1.5", "01"]
    assert corpus.gold["label"].tolist() == ["yes", "1"]
    assert codes(corpus) == ["spellings_merged"] * 2
    assert re.findall("'(.*?)'", said(corpus, "spellings_merged")) == ["1.0", "1", "Yes", "yes"]


@given(st.permutations([("m10", "No"), ("m9", "no"), ("m2", "NO")]))
def test_row_order_changes_neither_items_nor_spellings(rows):
    markables, labels = zip(*rows, strict=True)
    corpus = build(labels, markable=markables)
    assert corpus.markables["markable"].tolist() == ["m2", "m9", "m10"]
    assert labels_of(corpus) == ["NO"] * 3


def test_gold_in_other_words_than_the_answers_is_noted():
    corpus = build(["yes", "no"], gold=["1", "0"])
    assert codes(corpus) == ["gold_unused"]
    assert "2, such as '0'" in said(corpus, "gold_unused")


def test_anaphoric_labels_get_one_spelling():
    corpus = build(["dn()", "DO( m1  m0 )", "PR(m0)", "NR", "DO()"])
    assert labels_of(corpus) == ["DN", "DO(m0 m1)", "PR", "NR"]
    assert corpus.judgments["argument"].tolist() == ["", "", "m0", ""]
    assert corpus.receipt.reasons == {"DO with no antecedent": 1}


@pytest.mark.parametrize("labels", [["positive (weak)", "negative"], ["DN", "DO", "PR"]])
def test_labels_without_antecedents_are_plain_classes(labels):
    corpus = build(labels)
    assert not corpus.anaphoric
    assert labels_of(corpus) == labels


@pytest.mark.parametrize(
    "labels",
    [
        [f"remark {number}" for number in range(60)],
        [f"{number} {'word ' * 20}" for number in range(60)] * 5,
        [str(number) for number in range(1_001)] * 5,
    ],
)
def test_free_text_as_the_label_is_refused(labels):
    with pytest.raises(InputError, match="free text"):
        build(labels)


def test_many_classes_and_thousands_of_antecedents_are_accepted():
    assert len(set(labels_of(build([str(number) for number in range(1_000)] * 3)))) == 1_000
    assert build([f"DO(m{number})" for number in range(3_000)]).anaphoric


def test_impossible_durations_become_unknown():
    corpus = build(["y"] * 4, seconds=[0, 3_600, -1, 1_265_708_627])
    assert corpus.judgments["seconds"].isna().tolist() == [False, False, True, True]
    assert said(corpus, "impossible_durations").endswith(": 2.")


def test_the_digest_follows_the_content():
    assert build(["y", "n"]).digest == build(["y", "n"]).digest
    others = [build(["y", "n"]), build(["n", "y"]), build(["y", "n"], gold=["y"])]
    assert len({corpus.digest for corpus in others}) == 3


def test_items_are_found_by_the_users_ids():
    corpus = build(["y", "n"])
    assert (corpus.find_item("", "m1"), corpus.find_item("", "m7")) == (1, None)


@pytest.mark.parametrize(
    ("ids", "released"),
    [
        (["m10", "m9", "a b"], "55e3d2d9e9399ead"),
        (["m1", 'say "x"'], "ce3b8ce659b553c1"),
        (["m1", "a\\b"], "6cc0f842715622da"),
        (["m1", "é"], "dd10501faa9e5748"),
        (["m1", "a\x7fb"], "bf61f7f2019d6dc9"),
    ],
)
def test_the_digest_is_that_of_the_release_whether_or_not_text_needs_escaping(ids, released):
    assert build(["y"] * len(ids), markable=ids).digest.startswith(released)


@pytest.mark.parametrize("documents", [["d"] * 4, ["e", "d", "d", "e"]])
def test_markables_without_spans_go_by_document_then_by_length_of_id(documents):
    ids = ["m10", "m9", "b10", "m2"]
    corpus = build(["y"] * 4, markable=ids, document=documents)
    keys = list(zip(corpus.markables["document"], corpus.markables["markable"], strict=True))
    given = list(zip(documents, ids, strict=True))
    assert keys == sorted(given, key=lambda key: (key[0], len(key[1]), key[1]))
    assert [keys[item] for item in corpus.judgments["item"]] == given


@pytest.mark.parametrize("name", ["gold", "comments"])
def test_a_table_that_was_not_given_has_the_usual_columns(name):
    rows = pd.DataFrame({"markable": ["m0"], "annotator": "a", "label": "x", "text": "why?"})
    with_rows = getattr(corpus_of(RawCorpus(judgments=rows, **{name: rows})), name)
    without = getattr(corpus_of(RawCorpus(judgments=rows)), name)
    assert len(with_rows) == 1
    pd.testing.assert_frame_equal(without, with_rows[:0])
