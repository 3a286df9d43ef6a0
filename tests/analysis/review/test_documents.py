from dataclasses import replace

import pandas as pd
import pytest

from cmpa_core import fit, load
from cmpa_core.kinds.anaphora.blocks import AnaphoraBlocks
from cmpa_core.plots.documents import readable_documents
from cmpa_core.review.curation import Curation
from cmpa_core.review.verdicts import Verdict

ANSWERS = {
    "Ann": ["DN"] * 3,
    "Bo": ["DN"] * 3,
    "she": ["DO(m1)", "DO(m1)", "DO(m2)"],
    "they": ["DO(m1 m2)"] * 3,
    "it": ["NR"] * 3,
}


@pytest.fixture(scope="module")
def analysis():
    rows = [
        ("tale", f"m{number}", f"p{player}", label)
        for number, labels in enumerate(ANSWERS.values(), 1)
        for player, label in enumerate(labels)
    ]
    corpus = load(pd.DataFrame(rows, columns=["document", "markable", "annotator", "label"]))
    assert readable_documents(corpus) == []
    markables = corpus.markables.assign(start=range(5), end=range(5), text=list(ANSWERS))
    return fit(replace(corpus, markables=markables), model="majority")


def names(colouring):
    return [colouring.legend[tone].name for tone in colouring.tone]


def test_chains_are_listed_with_their_words_and_sets(analysis):
    document = AnaphoraBlocks(Curation(analysis)).document("tale")
    rows = document.describe_chains(document.chains)
    assert rows[["words", "mentions", "weak", "later", "set"]].to_numpy().tolist() == [
        ["Ann", 2, 1, "she", ""],
        ["they", 1, 0, "", "Ann + Bo"],
    ]


def test_rivals_carry_the_numbers_of_their_readings(analysis):
    document = AnaphoraBlocks(Curation(analysis)).document("tale")
    assert document.rivals(2) == {0: [1], 1: [2]}
    assert document.rivals(3) == {0: [1], 1: [1]}


def test_a_verdict_moves_a_markable_to_another_chain_and_ends_its_doubt(analysis):
    before = AnaphoraBlocks(Curation(analysis)).document("tale")
    verdict = Verdict(document="tale", markable="m3", kind="choose", labels=("DO(m2)",))
    after = AnaphoraBlocks(Curation(analysis, [verdict])).document("tale")
    once = "mentioned once"
    assert names(before.by_chain()) == ["Ann", once, "Ann", once, "in no chain"]
    assert names(after.by_chain()) == [once, "Bo", "Bo", once, "in no chain"]
    assert names(before.by_doubt())[2].startswith("doubtful")
    assert names(after.by_doubt())[2] == "sure"
    assert not after.links.loc[2, "weak"] and after.items.loc[2, "decided"]
