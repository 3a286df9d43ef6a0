import pytest

from cmpa_core import Curation, Verdict, fit
from cmpa_core.kinds.anaphora.chains import build_chains
from cmpa_core.kinds.anaphora.weak_links import weak_links, within_one_chain
from tests.analysis.stories import story


def mostly(label, rival):
    return [label, label, label, rival]


def by_vote(*answers):
    return fit(story(answers), model="majority")


@pytest.fixture
def analysis():
    """One chain, in which m3 and m6 might each start a new one."""
    first, second = mostly("DO(m2)", "DN"), mostly("DO(m5)", "DN")
    return by_vote("DN", "DO(m0)", "DO(m1)", first, "DO(m3)", "DO(m4)", second)


def test_the_link_between_two_large_parts_comes_first(analysis):
    shown = ["markable", "antecedent", "doubt", "own_part", "other_part", "affected"]
    assert weak_links(Curation(analysis))[shown].to_numpy().tolist() == [
        ["m3", 2, 0.25, 4, 3, 3],
        ["m6", 5, 0.25, 1, 6, 1],
    ]


def test_a_link_that_a_person_decided_is_not_weak(analysis):
    accepted = Verdict(document="story", markable="m3", kind="accept", labels=("DO(m2)",))
    assert weak_links(Curation(analysis, [accepted]))["markable"].tolist() == ["m6"]


def test_rivals_into_the_same_part_are_harmless_and_those_into_its_own_are_not():
    same, own = mostly("DO(m1)", "DO(m0)"), mostly("DO(m2)", "DO(m4)")
    weak = weak_links(Curation(by_vote("DN", "DO(m0)", same, own, "DO(m3)")))
    assert weak["markable"].tolist() == ["m3"]


def test_a_chain_may_be_deeper_than_the_stack():
    answers = ["DN", *(f"DO(m{at})" for at in range(2999))]
    answers[1000] = mostly("DO(m999)", "DN")
    weak = weak_links(Curation(by_vote(*answers)))
    assert weak[["own_part", "other_part"]].to_numpy().tolist() == [[2000, 1000]]


def test_the_parts_are_those_that_cutting_the_link_leaves(real_analysis):
    weak = weak_links(Curation(real_analysis)).head(10)
    assert len(weak) == 10
    for link in weak.itertuples():
        labels = real_analysis.labels
        labels.loc[labels["item"] == link.item, "label"] = "DN"
        chain = build_chains(real_analysis.corpus, labels).chain
        assert (chain == chain[link.item]).sum() == link.own_part
        assert (chain == chain[link.antecedent]).sum() == link.other_part


def test_several_readings_within_one_chain():
    torn = [["DO(m0)", rival] * 2 for rival in ("DO(m1)", "DO(m2)", "DN", "DO(m0 m1)")]
    analysis = by_vote("DN", "DO(m0)", "DN", *torn)
    assert within_one_chain(analysis.estimate, 0.4).nonzero()[0].tolist() == [3]
    assert not within_one_chain(analysis.estimate, 0.6).any()


def test_a_small_doubt_counts_only_where_it_puts_several_mentions_at_risk():
    first, last = ([f"DO(m{at})"] * 9 + ["DN"] for at in (2, 5))
    analysis = by_vote("DN", "DO(m0)", "DO(m1)", first, "DO(m3)", "DO(m4)", last)
    assert weak_links(Curation(analysis))["markable"].tolist() == ["m3"]
