import pytest

import cmpa_core as cmpa
from cmpa_core.demo import (
    load_classification_demo,
    load_demo,
    simulate_classification_demo,
    simulate_demo,
)
from cmpa_core.kinds.anaphora.labels import antecedents_of
from tests.corpus.findings import codes, said


@pytest.fixture(scope="module")
def demo():
    return simulate_demo()


@pytest.fixture(scope="module")
def analysis(demo):
    return cmpa.fit(demo.corpus)


def test_it_is_the_same_every_time_and_says_what_it_is(demo):
    corpus = load_demo()
    assert corpus.digest == demo.corpus.digest
    assert codes(corpus) == ["simulated", "demo"]
    assert "model-labelled" in said(corpus, "demo")


def test_the_texts_have_every_kind_of_markable(demo):
    documents, gold = demo.corpus.documents, demo.corpus.gold
    assert documents["title"].nunique() == documents["genre"].nunique() == len(documents) >= 5
    assert len(gold) == len(demo.corpus.markables) >= 500
    assert (gold["label"].str[:2].value_counts()[["DN", "DO", "NR", "PR"]] >= 20).all()
    assert (gold["others"] != "").sum() >= 30
    assert sum(len(antecedents_of(label)) > 1 for label in gold["label"]) >= 10


def test_spans_cover_their_text_and_heads(demo):
    tokens = demo.corpus.documents.set_index("document")["tokens"]
    for markable in demo.corpus.markables.itertuples():
        words = tokens[markable.document][markable.start : markable.end + 1]
        assert "".join(words) == markable.text.replace(" ", "")
        assert markable.start <= markable.head_start <= markable.end


def test_every_link_points_to_an_earlier_markable(demo):
    judgments = demo.corpus.judgments
    links = judgments.assign(markable=judgments["label"].astype(str).map(antecedents_of))
    links = links.explode("markable").dropna(subset="markable")
    antecedents = demo.corpus.find_items(links)
    assert ((antecedents >= 0) & (antecedents < links["item"])).all()


def test_the_crowd_is_plainly_synthetic_and_does_all_that_players_do(demo):
    judgments, comments = demo.corpus.judgments, demo.corpus.comments
    assert judgments["annotator"].nunique() >= 150
    assert judgments["annotator"].str.fullmatch(r"player-\d{3}").all()
    assert set(judgments["mode"]) == {"annotation", "validation"}
    assert judgments[["time", "seconds", "rating"]].notna().all(axis=None)
    assert comments["kind"].nunique() == 4


def test_the_fit_finds_communities_and_flags_the_busy_spammers(demo, analysis):
    found = analysis.annotators.merge(demo.annotators, on="annotator", suffixes=("", "_planted"))
    busy = found[found["judgments"] >= 100]
    assert busy["community"].nunique() >= 3
    assert busy["spammer"].sum() >= 3
    assert (busy["flag"] == "spammer").tolist() == busy["spammer"].tolist()


def test_the_fit_finds_ambiguities_of_the_texts(demo, analysis):
    several = analysis.labels.loc[analysis.labels["readings"] > 1, "item"]
    assert len(several) >= 12
    assert (demo.corpus.gold.set_index("item").loc[several, "others"] != "").mean() > 0.8


def test_the_classification_demo_has_texts_and_spammers_to_find():
    simulation = simulate_classification_demo()
    corpus = load_classification_demo()
    assert corpus.digest == simulation.corpus.digest
    assert not corpus.anaphoric and not corpus.has_validations
    assert corpus.markables["text"].nunique() == len(corpus.gold) == 120
    assert codes(corpus) == ["simulated", "demo"]
    planted = simulation.annotators.query("spammer")["annotator"]
    flagged = cmpa.fit(corpus).annotators.query("flag == 'spammer'")["annotator"]
    assert len(planted) == 3 and set(flagged) == set(planted)
