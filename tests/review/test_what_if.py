import pandas as pd

import cmpa_core as cmpa
from cmpa_core.kinds.anaphora.weak_links import changed_chains
from cmpa_core.review.what_if import WhatIf
from tests.analysis.corpora import table_of
from tests.analysis.stories import story


def without(corpus, *names):
    return WhatIf(*(cmpa.fit(corpus, model="majority", exclude=each) for each in ((), names)))


def test_labels_are_mended_broken_and_lost():
    answers = {"mended": "yyx", "broken": "xxy", "kept": "xxx", "lost": "x"}
    lines = [
        f"{item} {name} {label}"
        for item, labels in answers.items()
        for name, label in zip("abc", labels, strict=False)
    ]
    gold = pd.DataFrame({"markable": list(answers), "label": "x"})
    outcome = without(cmpa.load(table_of(*lines), gold=gold), "a", "b")
    assert sorted(
        outcome.changed[["markable", "was", "label", "gold_says"]].to_numpy().tolist()
    ) == [
        ["broken", "x", "y", "Broken"],
        ["lost", "x", "", "Broken"],
        ["mended", "y", "x", "Mended"],
    ]
    assert outcome.accuracy == (0.75, 0.5)
    assert outcome.needing_more[["markable", "had", "judgments"]].to_numpy().tolist() == [
        ["lost", 1, 0]
    ]
    assert outcome.finding() == (
        "Without 2 annotators and 70.0% of the judgments, 3 labels change and "
        "1 item needs more judgments."
    )


def chain_changes(answers):
    outcome = without(story(answers), "player0", "player1")
    assert outcome.accuracy is None
    return changed_chains(outcome)[["markable", "mentions", "loses", "gains"]].to_numpy().tolist()


def test_a_chain_that_splits_loses_its_smaller_part():
    assert chain_changes(["DN", "DO(m0)", "DO(m1)", ["DO(m2)", "DO(m2)", "DN"], "DO(m3)"]) == [
        ["m0", 5, 2, 0]
    ]


def test_two_singletons_that_join_are_one_change():
    assert chain_changes(["DN", ["DN", "DN", "DO(m0)"], "DN"]) == [["m0", 1, 0, 1]]


def test_another_link_into_the_same_chain_changes_no_chain():
    assert chain_changes(["DN", "DO(m0)", ["DO(m1)", "DO(m1)", "DO(m0)"]]) == []
