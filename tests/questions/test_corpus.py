"""A corpus of several questions, and its follow-ups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.api.questions import corpus_of, question_from
from cmpa_core.api.showing import blocks_for
from cmpa_core.corpus.follow_ups import written
from cmpa_core.corpus.question import Condition
from tests.questions.crowds import corpus_from, raw_of, survey

ROWS = survey()
WHEN_ABUSIVE = {"target": Condition("abusive", ("yes",))}


def conditions(corpus):
    return {each.name: each.condition for each in corpus.questions if each.condition}


def with_target(label, where):
    """ROWS, with a target from some of those who called an item not abusive."""
    harmless = ROWS[(ROWS["question"] == "abusive") & (ROWS["label"] == "no")]
    added = harmless[where(harmless)].assign(question="target", label=label)
    return pd.concat([ROWS, added], ignore_index=True)


def test_each_question_is_what_it_would_be_alone():
    corpus = corpus_from(ROWS)
    own = ROWS[ROWS["question"] == "fluency"].drop(columns="question")
    part, alone = corpus.only("fluency"), cmpa.load(own, label_type="rating")
    shown = ["item", "markable", "annotator", "mode", "label"]
    pd.testing.assert_frame_equal(part.judgments[shown], alone.judgments[shown])
    assert part.kind == alone.kind
    assert (part.receipt.read, corpus.receipt.read) == (len(own), len(ROWS))
    assert (
        corpus.judgments["question"]
        .value_counts()
        .equals(ROWS["question"].astype(corpus.judgments["question"].dtype).value_counts())
    )


def test_an_item_has_one_number_in_every_question():
    corpus = corpus_from(ROWS[(ROWS["question"] != "topic") | (ROWS["markable"] != "s1")])
    assert corpus.only("target").markables.equals(corpus.only("topic").markables)


def test_code_for_one_question_is_refused_the_whole():
    with pytest.raises(cmpa.InputError, match="--question"):
        blocks_for(corpus_from(ROWS).kind.name)


def test_a_question_comes_back_from_its_json():
    asked = corpus_from(ROWS).only("target").asked
    assert question_from(asked.to_dict()) == asked


def test_a_follow_up_is_found_and_said():
    corpus = corpus_from(ROWS)
    assert conditions(corpus) == WHEN_ABUSIVE
    assert [(it.code, it.question) for it in corpus.receipt.findings] == [("follow_up", "target")]


@pytest.mark.parametrize(
    ("label", "where"),
    [
        ("bot", lambda rows: np.arange(len(rows)) % 40 == 0),  # slips
        ("bot", lambda rows: rows["annotator"] == "p0"),  # someone who ignores the form
        ("N/A", lambda rows: rows["label"] != ""),
    ],
)
def test_answers_out_of_turn_hide_no_follow_up_and_are_left_out(label, where):
    rows = with_target(label, where)
    corpus = corpus_from(rows)
    assert conditions(corpus) == WHEN_ABUSIVE
    assert corpus.only("target").receipt.reasons == {
        "a follow-up that was not asked": len(rows) - len(ROWS)
    }
    assert not corpus.only("topic").receipt.reasons


def test_a_question_that_is_only_answered_less_often_is_no_follow_up():
    assert not conditions(corpus_from(with_target("bot", lambda it: np.arange(len(it)) % 7 == 0)))


@pytest.mark.parametrize("seed", range(5))
def test_gaps_at_random_make_no_follow_up(seed):
    rows = survey(15, 3, seed=seed).query("question != 'target'")
    assert not conditions(corpus_from(rows.sample(frac=0.6, random_state=seed)))


def test_a_rare_tick_is_no_follow_up():
    rows = with_target("[]", lambda rows: rows["label"] != "")
    often = (rows["question"] == "target") & (rows.index % 5 > 0)
    assert conditions(corpus_from(rows, target="multi")) == WHEN_ABUSIVE
    assert not conditions(
        corpus_from(rows.assign(label=rows["label"].mask(often, "[]")), target="multi")
    )


def test_a_follow_up_can_follow_a_tick_of_another():
    rows = ROWS[ROWS["question"] == "target"]
    which = rows[rows["label"] == "group"].assign(
        question="which", label=lambda it: it["markable"].str[-1]
    )
    corpus = corpus_from(pd.concat([ROWS, which], ignore_index=True), target="multi")
    assert conditions(corpus) == WHEN_ABUSIVE | {"which": Condition("target", ("group",))}


def test_the_user_can_correct_a_condition():
    assert not conditions(corpus_from(ROWS, "target="))
    low = Condition("fluency", ("1", "2"))
    assert conditions(corpus_from(ROWS, "topic=fluency:2.0, 1")) == WHEN_ABUSIVE | {"topic": low}
    assert conditions(corpus_from(ROWS, written("topic", low)))["topic"] == low


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("target", "has no '='"),
        ("aim=abusive:yes", "no question 'aim'"),
        ("target=abusive:maybe", "Nobody answered 'maybe'"),
        ("target=abusive:", "names no answer"),
        ("target=target:bot", "follow itself"),
        ("target=abusive:no", "Nobody answered 'target' where"),
    ],
)
def test_a_wrong_condition_is_refused(said, cause):
    with pytest.raises(cmpa.InputError, match=cause):
        corpus_from(ROWS, said)


def test_gold_goes_to_the_question_that_it_names_or_whose_labels_it_has():
    gold = pd.DataFrame(
        {"markable": "s1", "question": ["Topic", "", "tone"], "label": ["a", "yes", "x"]}
    )
    corpus = corpus_of(replace(raw_of(ROWS), gold=gold))
    assert corpus.gold[["question", "label"]].to_numpy().tolist() == [
        ["abusive", "yes"],
        ["topic", "a"],
    ]
    assert "question_unknown" in [each.code for each in corpus.receipt.findings]
    with pytest.raises(cmpa.InputError, match="which question"):
        corpus_of(replace(raw_of(ROWS), gold=gold.assign(question="")))
