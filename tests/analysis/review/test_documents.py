from dataclasses import replace

import pandas as pd
import pytest

from cmpa_core import fit, load
from cmpa_core.kinds.anaphora.documents import ReviewedDocument, readable_documents
from cmpa_core.plots import document_colours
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
    document = ReviewedDocument(Curation(analysis), "tale")
    rows = document.describe_chains(document.chains)
    assert rows[["words", "mentions", "weak", "later", "set"]].to_numpy().tolist() == [
        ["Ann", 2, 1, "she", ""],
        ["they", 1, 0, "", "Ann + Bo"],
    ]


def test_rivals_carry_the_numbers_of_their_readings(analysis):
    document = ReviewedDocument(Curation(analysis), "tale")
    assert document.rivals(2, 9) == {0: [1], 1: [2]}
    assert document.rivals(3, 9) == {0: [1], 1: [1]}


def test_a_verdict_moves_a_markable_to_another_chain_and_ends_its_doubt(analysis):
    before = ReviewedDocument(Curation(analysis), "tale")
    verdict = Verdict(document="tale", markable="m3", kind="choose", labels=("DO(m2)",))
    after = ReviewedDocument(Curation(analysis, [verdict]), "tale")
    once = "mentioned once"
    assert names(document_colours.by_chain(before)) == ["Ann", once, "Ann", once, "in no chain"]
    assert names(document_colours.by_chain(after)) == [once, "Bo", "Bo", once, "in no chain"]
    assert names(document_colours.by_doubt(before))[2].startswith("doubtful")
    assert names(document_colours.by_doubt(after))[2] == "sure"
    assert after.markables.loc[2, ["weak", "decided"]].tolist() == [False, True]
