import numpy as np
import pytest

import cmpa_core as cmpa
from benchmarks import chains as benchmark
from cmpa_core.kinds.anaphora.chains import chains_of, model_chains
from cmpa_core.readers import Upload
from cmpa_core.review.curation import Curation
from cmpa_core.review.verdicts import Verdict
from tests.kinds.anaphora.formats.teams import conll, labels_of

TEXT = "Ann Bea she her herself"
WITH_ANN, WITH_BEA, ALONE = [[0, 2, 3, 4], [1]], [[0, 3, 4], [1, 2]], [[0, 3, 4], [1], [2]]


def team(**people):
    spans = {name: [[(at, at) for at in each] for each in own] for name, own in people.items()}
    return cmpa.load(*(Upload(f"{k}.conll", conll(v, TEXT).encode()) for k, v in spans.items()))


@pytest.mark.parametrize("model", ["community", "mpa", "majority"])
def test_a_disputed_mention_casts_no_doubt_on_the_next(model):
    analysis = cmpa.fit(team(a=WITH_ANN, b=WITH_ANN, c=WITH_BEA), model=model)
    assert labels_of(analysis.labels, markable="m3") == {"m3": "DO(m1)"}
    assert list(analysis.candidates.query("markable == 'm4'")["label"]) == ["DO(m1)"]


def test_the_published_model_and_the_corpus_keep_the_links_as_read():
    corpus = team(a=WITH_ANN, b=WITH_ANN, c=WITH_BEA)
    cmpa.fit(corpus)
    assert labels_of(corpus.judgments, annotator="a")["m4"] == "DO(m3)"
    assert len(cmpa.fit(corpus, preset="paper").candidates.query("markable == 'm4'")) == 2


def test_someone_excluded_has_no_say_in_the_links():
    analysis = cmpa.fit(team(a=WITH_ANN, b=WITH_ANN, c=ALONE), exclude=("c",))
    assert labels_of(analysis.labels)["m4"] == "DO(m3)"


def test_a_verdict_moves_the_disputed_mention_and_no_other():
    analysis = cmpa.fit(team(a=WITH_ANN, b=WITH_ANN, c=WITH_BEA))
    verdict = Verdict(document="fox", markable="m3", kind="choose", labels=("DO(m2)",))
    assert list(chains_of(Curation(analysis, [verdict])).chain) == [0, 1, 1, 0, 0]


def test_any_link_into_the_gold_chain_is_right():
    people = {"a": WITH_ANN, "b": WITH_ANN, "c": ALONE}
    assert cmpa.fit(team(**people, gold=WITH_ANN)).summary()["accuracy"] == 1
    assert cmpa.fit(team(**people, gold=WITH_BEA)).summary()["accuracy"] == 0.8


def test_a_real_team_keeps_its_unanimous_pairs_and_its_majorities(shared_data):
    corpus = cmpa.load(shared_data / "ezcoref-litbank")
    analysis = cmpa.fit(corpus)
    assert benchmark.cut_pairs(corpus, model_chains(analysis.estimate).chain) == (0, 806)
    own = analysis.labels.merge(analysis.candidates, on=["item", "label"], suffixes=("", "_own"))
    clear = analysis.candidates.groupby("item")["annotations"].max().to_numpy() >= 3
    assert np.all(own["annotations_own"][clear] >= 3)


def test_a_simulated_team_is_merged_as_well_as_by_a_vote_on_pairs(shared_data):
    truth = benchmark.true_documents(shared_data / "litbank" / "test.zip")[:2]
    corpus = benchmark.simulated_team(truth, 5, benchmark.FAULTS["mixed, missed"], seed=0)
    found = benchmark.compare(corpus)
    assert found["merged"] >= found["vote"]
    assert found["cut"] == 0
    assert benchmark.cut_pairs(corpus, model_chains(cmpa.fit(corpus, preset="paper")).chain)[0]
