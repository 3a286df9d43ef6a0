import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cmpa_core as cmpa
from cmpa_core.kinds.anaphora.metrics import ABSENT, NON_REFERRING, coreference_scores

SIDES = ["recall", "precision", "f1"]


def scores(key, response, **options):
    return coreference_scores(np.array(key), np.array(response), **options).set_index("metric")


def conll(**documents):
    return "".join(
        f"#begin document ({name}); part 000\n"
        + "".join(f"{name} 0 {at} word {cell}\n" for at, cell in enumerate(cells.split()))
        + "#end document\n"
        for name, cells in documents.items()
    )


@pytest.fixture
def score_texts(tmp_path):
    def run(key, response, encoding="utf-8", **options):
        (tmp_path / "key").write_text(key)
        (tmp_path / "response").write_text(response, encoding)
        return cmpa.score(tmp_path / "key", tmp_path / "response", **options).set_index("metric")

    return run


@pytest.mark.filterwarnings("ignore:The response repeats 1 mention")
def test_every_case_of_the_reference_scorer(shared_data):
    folder = shared_data / "scorer-cases"
    cases = pd.read_csv(folder / "expected.csv").set_index("metric").groupby(["key", "response"])
    assert len(cases) == 34
    for (key, response), expected in cases:
        found = cmpa.score(folder / key, folder / response).set_index("metric")
        np.testing.assert_allclose(
            found.loc[expected.index, SIDES], expected[SIDES], atol=1e-6, err_msg=response
        )


@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 4)), min_size=1, max_size=14))
def test_ceaf_finds_the_best_of_all_pairings(mentions):
    key, response = np.array(mentions).T
    keys, responses = ([set(np.flatnonzero(s == n)) for n in range(5)] for s in (key, response))
    best = max(
        sum(2 * len(k & r) / (len(k) + len(r)) for k, r in zip(keys, order, strict=True) if k & r)
        for order in permutations(responses)
    )
    expected = best / max(sum(map(bool, keys)), 1)
    assert scores(key, response).loc["ceafe", "recall"] == pytest.approx(expected)


def test_singletons_go_from_each_side_on_its_own():
    key, response = [0, 0, 0, 1, 2], [5, 5, 6, 7, 7]
    without = scores([0, 0, 0, ABSENT, ABSENT], [5, 5, ABSENT, 7, 7])
    pd.testing.assert_frame_equal(scores(key, response, singletons=False), without)
    assert without.loc["bcub", "recall"] == pytest.approx(4 / 9)
    assert without.loc["conll", "f1"] == pytest.approx(without["f1"].iloc[:3].mean())


def test_non_referring_markables_are_scored_apart():
    found = scores([0, 0, NON_REFERRING, NON_REFERRING], [0, 0, NON_REFERRING, 1])
    assert list(found.loc["non_referring"]) == pytest.approx([0.5, 1, 2 / 3])
    assert list(found.loc["ceafe", SIDES[:2]]) == [1, 0.5]


def test_counts_are_pooled_and_documents_matched_by_name(score_texts):
    key = conll(a="(1) (1) (1) (1)", b="(1) (1)")
    found = score_texts(key, conll(b="(1) (2)", a="(7) (7) (7) (7)"), "utf-16")
    assert list(found.loc["muc", SIDES[:2]]) == [0.75, 1]


def test_a_document_on_one_side_only_is_reported(score_texts):
    both, one = conll(a="(1) (1)", b="(1) (1)"), conll(a="(1) (1)")
    with pytest.warns(UserWarning, match="1 document in the key only"):
        assert score_texts(both, one).loc["muc", "recall"] == 0.5
    with pytest.warns(UserWarning, match="1 document in the response only"):
        assert score_texts(one, both).loc["muc", "precision"] == 1


@pytest.mark.parametrize(
    ("key", "response", "cause"),
    [
        (conll(a="(1)", b="(1)"), conll(c="(1)"), "shares no document"),
        (conll(a="(1) (1)"), conll(a="(1) - (1)"), "3 tokens here and 2 in the key"),
        (conll(a="- -"), conll(a="(1) (1)"), "The key has no mentions"),
        (conll(a="(1)"), conll(a="(1)") * 2, "comes twice"),
        (conll(a="(1)"), "task,label\n1,cat\n", "not a file of coreference chains"),
    ],
)
def test_files_that_do_not_go_together_get_no_score(score_texts, key, response, cause):
    with pytest.raises(cmpa.InputError, match=cause):
        score_texts(key, response)


def test_a_folder_of_another_format_is_matched_by_position(tmp_path):
    (tmp_path / "key").write_text(conll(a="(1) - (1)", b="(1 1) (1)"))
    (folder := tmp_path / "system").mkdir()
    (folder / "README").write_text("Our best run.")
    for name, spans in {"a": [[0, 0], [2, 2]], "b": [[0, 1], [2, 2]]}.items():
        record = {"doc_key": name, "sentences": [["word"] * 3], "clusters": [spans]}
        (folder / f"{name}.jsonl").write_text(json.dumps(record))
    assert (cmpa.score(tmp_path / "key", folder)["f1"] == 1).all()
