import numpy as np
import pytest

from benchmarks.planting import KINDS, plant
from cmpa_core import InputError
from cmpa_core.api.simulating import simulate
from tests.analysis.corpora import corpus_of

CORPUS = simulate(markables=300, annotators=20).corpus


def test_planting_adds_accounts_that_answer_as_their_kind_and_keeps_the_rest():
    corpus, kinds = plant(CORPUS, list(KINDS), 40, np.random.default_rng(0))
    assert corpus.gold.equals(CORPUS.gold) and corpus.markables.equals(CORPUS.markables)
    rows = corpus.judgments.astype({"annotator": "str", "label": "str"})
    assert rows["label"][: len(CORPUS.judgments)].tolist() == CORPUS.judgments["label"].tolist()
    rows["right"] = rows["label"] == rows["item"].map(corpus.gold.set_index("item")["label"])
    by_kind = rows.groupby(rows["annotator"].map(kinds))
    assert by_kind.size().to_dict() == dict.fromkeys(KINDS, 40) | {"newcomer": 3, "colluding": 80}
    right = by_kind["right"].mean()
    assert right["contrary"] == 0 and right["one_class"] == 1
    assert right["random"] < right["went_bad"] < right["careful"]
    assert set(by_kind.get_group("constant")["label"]) == {"DN"}
    assert set(by_kind.get_group("agrees_always")["mode"]) == {"validation"}
    nearest = by_kind.get_group("nearest").query("markable != 'm1'")
    assert nearest["label"].tolist() == [f"DO(m{int(id[1:]) - 1})" for id in nearest["markable"]]


def test_planting_needs_gold():
    with pytest.raises(InputError, match="gold"):
        plant(corpus_of("m1 a cat", "m2 a dog"), ["random"], 5, np.random.default_rng(0))
