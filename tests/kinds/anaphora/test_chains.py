import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmpa_core import Curation, Verdict, fit
from cmpa_core.kinds.anaphora.chains import RULES, build_chains, chains_of, model_chains
from tests.analysis.corpora import corpus_of
from tests.analysis.stories import story


def chains(*labels, confidence=1.0, **options):
    """Markable m0 gets the first label, m1 the second, and so on; "" is no label."""
    corpus = story(["DN"] * len(labels), **options)
    frame = pd.DataFrame({"item": range(len(labels)), "label": labels, "confidence": confidence})
    return build_chains(corpus, frame)


def faults(built):
    return list(zip(built.faults["markable"], built.faults["fault"], strict=True))


def test_a_chain_is_numbered_by_its_first_mention_and_singletons_count():
    built = chains("DN", "DN", "DO(m0)", "NR", "PR", "DO(m2)")
    assert built.chain.tolist() == [0, 1, 0, -1, -1, 0]
    assert built.links[["item", "antecedent"]].to_numpy().tolist() == [[2, 0], [5, 2]]
    assert built.faults.empty


def test_a_split_antecedent_is_a_set_and_fuses_nothing():
    built = chains("DN", "DN", "DO(m1)", "DO(m0 m2)", "DO(m3)")
    assert built.chain.tolist() == [0, 1, 1, 3, 3]
    assert built.sets.to_numpy().tolist() == [[3, 0], [3, 1]]


def test_plurals_of_the_same_chains_are_one_entity_also_when_nested():
    built = chains("DN", "DN", "DN", "DO(m0 m1)", "DO(m0 m1)", "DO(m2 m3)", "DO(m2 m4)")
    assert built.chain.tolist() == [0, 1, 2, 3, 3, 5, 5]


def test_plurals_with_a_member_missing_are_not_taken_for_the_same():
    built = chains("DN", "DN", "DO(m0 m1)", "DO(gone m0 m1)")
    assert built.chain.tolist() == [0, 1, 2, 3]
    assert built.faults["rule"].tolist() == ["The antecedent is left out of the set."]


def test_a_cycle_is_one_chain_without_its_least_confident_link():
    built = chains("DO(m2)", "DO(m0)", "DO(m1)", "DO(m0)", confidence=[0.9, 0.2, 0.8, 0.1])
    assert built.chain.tolist() == [0, 0, 0, 0]
    assert built.links["item"].tolist() == [0, 2, 3]
    assert faults(built) == [("m0", "cycle"), ("m1", "cycle"), ("m2", "cycle")]


@pytest.mark.parametrize(
    ("labels", "hidden", "chain", "listed"),
    [
        (["DN", "DO(m1)"], [], [0, 1], {"m1": "self link"}),
        (["DO(m1)", "DN"], [], [0, 0], {"m0": "forward link"}),
        (["DN", "DO"], [], [0, 1], {"m1": "no antecedent"}),
        (
            ["DN", "DO(m0)", "DO(m0)"],
            [0],
            [-1, 1, 1],
            dict.fromkeys(["m1", "m2"], "hidden antecedent"),
        ),
        (
            ["DO(x)", "DO(y)", "DO(x)"],
            [],
            [0, 1, 0],
            dict.fromkeys(["m0", "m1", "m2"], "unknown antecedent"),
        ),
        (["NR", "DO(m0)"], [], [-1, 1], {"m1": "non-referring antecedent"}),
        (["PR", "DO(m0)"], [], [-1, 1], {"m1": "non-referring antecedent"}),
        (["", "", "DO(m0)"], [], [0, -1, 0], {}),
        (["DN", "DO(m0)"], [1], [0, -1], {}),
    ],
)
def test_each_odd_link_has_its_rule(labels, hidden, chain, listed):
    built = chains(*labels, hidden=hidden)
    assert built.chain.tolist() == chain
    assert dict(faults(built)) == listed
    assert built.faults["rule"].tolist() == [RULES[fault] for fault in listed.values()]


def test_a_plural_is_no_member_of_itself():
    built = chains("DN", "DN", "DO(m0 m1 m3)", "DO(m2)")
    assert built.sets["member"].tolist() == [0, 1]
    assert faults(built) == [("m2", "self link")]


def test_without_text_no_link_is_called_forward():
    built = model_chains(fit(corpus_of("a ann DO(b)", "b ann DN")))
    assert built.chain.tolist() == [0, 0]
    assert built.faults.empty


def test_a_verdict_overrides_the_model_and_leaves_its_chains_alone():
    analysis = fit(story(["DN", "DN", "DO(m0)", "DO(m2)", "DO(m1)"]))
    verdicts = [
        Verdict(document="story", markable="m2", kind="ambiguous", labels=("DO(m1)", "DN")),
        Verdict(document="story", markable="m3", kind="problem"),
        Verdict(document="story", markable="m4", kind="choose", labels=("NR",)),
    ]
    assert chains_of(Curation(analysis, verdicts)).chain.tolist() == [0, 1, 1, 1, -1]
    assert model_chains(analysis.estimate).chain.tolist() == [0, 1, 0, 0, 1]


def test_one_document_alone_gets_the_same_numbers(real_analysis):
    labels, corpus = real_analysis.labels, real_analysis.corpus
    alone = build_chains(corpus, labels[labels["document"] == "grimm10av"]).chain
    inside = corpus.markables["document"] == "grimm10av"
    assert (alone == np.where(inside, model_chains(real_analysis.estimate).chain, -1)).all()


def test_gold_labels_never_join_two_of_the_experts_chains(real_corpus):
    gold = real_corpus.gold[real_corpus.gold["chain"] != ""]
    gold = gold.assign(ours=build_chains(real_corpus, real_corpus.gold).chain[gold["item"]])
    assert (gold["ours"] >= 0).all()
    assert (gold.groupby("ours")["chain"].nunique() == 1).all()
    assert (gold.groupby(["document", "chain"])["ours"].nunique() == 1).mean() > 0.98


ids = st.lists(st.integers(0, 9), min_size=1, max_size=3, unique=True)
links = ids.map(lambda chosen: f"DO({' '.join(f'm{each}' for each in sorted(chosen))})")


@given(st.lists(links | st.sampled_from(["DN", "NR", ""]), min_size=1, max_size=9))
def test_any_labels_give_one_tree_for_each_chain(labels):
    built = chains(*labels, hidden=[2])
    mentions = built.chain[built.chain >= 0]
    assert len(built.links) == len(mentions) - len(set(mentions))
    assert (built.chain[built.links["item"]] == built.chain[built.links["antecedent"]]).all()
    assert (built.chain[mentions] == mentions).all()
