"""Each kind's credit for a label against a true one."""

import pandas as pd
import pytest

import cmpa_core as cmpa


def credit(given, true, label_type=None):
    """What a crowd earns that gives these labels, if the true ones come from outside the corpus."""
    rows = [(f"m{at}", name, label) for at, label in enumerate(given) for name in "abc"]
    table = pd.DataFrame(rows, columns=["markable", "annotator", "label"])
    analysis = cmpa.fit(cmpa.load(table, label_type=label_type), model="majority")
    known = analysis.corpus.judgments["label"].cat.categories
    spelled = analysis.corpus.kind.spell(pd.Series(true, dtype="str"), known)
    return analysis.scoring.credit(analysis.corpus, analysis.labels.assign(gold=spelled)).tolist()


def test_a_class_is_right_or_wrong():
    assert credit(["cat", "dog"], ["Cat", "cat"]) == [1, 0]


def test_a_link_needs_the_true_antecedent():
    assert credit(["DN", "DO(m0)", "DO(m0)"], ["DN", "DO(m0)", "DO(m1)"]) == [1, 1, 0]


def test_a_set_earns_the_share_of_options_that_it_is_right_about():
    given, true = ['["a", "b"]', '["c"]', '["a"]'], ['["b", "a"]', '["c", "d"]', '["b"]']
    assert credit(given, true, "multi") == pytest.approx([1, 3 / 4, 1 / 2])


def test_a_rating_is_right_within_the_tolerance():
    assert credit("12345", ["1", "2.3", "4", "1", "5"], "rating") == [1, 1, 0, 0, 1]
