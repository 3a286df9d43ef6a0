from dataclasses import replace

import pandas as pd
import pytest

from cmpa_core import fit, load
from cmpa_core.analysis.summaries import statistics as shared
from cmpa_core.kinds.anaphora.statistics import contents
from cmpa_core.kinds.candidates import statistics
from cmpa_core.review.curation import Curation
from cmpa_core.review.verdicts import Verdict

JUDGMENTS = """
x m1 A DN, x m1 B DN, x m2 A DO(m1), x m2 B DO(m1), x m2 C DN, x m2 D DN no, x m2 E DO(m1) yes,
y m1 A DN, y m1 B NR, y m1 C NR, y m1 D PR, y m1 E PR no, y m1 F PR no
"""


@pytest.fixture(scope="module")
def analysis():
    rows = [[*row.split(), ""][:5] for row in JUDGMENTS.split(",")]
    table = pd.DataFrame(rows, columns=["document", "markable", "annotator", "label", "agree"])
    table["mode"] = ["validation" if agree else "annotation" for agree in table["agree"]]
    corpus = load(table)
    documents = corpus.documents.assign(subset=["gold", "silver"], genre=["fable", "news"])
    return fit(replace(corpus, documents=documents), model="majority")


def counts(spread, part=shared.WHOLE):
    return list(spread["markables"][spread["part"] == part])


def test_contents_has_a_row_for_each_part_and_for_the_whole(analysis):
    assert contents(Curation(analysis)).to_dict("list") == {
        "part": ["gold · fable", "silver · news", "Whole corpus"],
        "documents": [1, 1, 2],
        "markables": [2, 1, 3],
        "non_singletons": [2, 0, 2],
        "annotations": [5, 4, 9],
        "validations": [2, 2, 4],
    }


def test_a_verdict_changes_the_non_singletons(analysis):
    verdict = Verdict(document="x", markable="m2", kind="choose", labels=("DN",))
    assert list(contents(Curation(analysis, [verdict]))["non_singletons"]) == [0, 0, 0]


def test_interpretations_are_counted_for_each_subset(analysis):
    spread = statistics.interpretations(analysis)
    assert [counts(spread, part) for part in (shared.WHOLE, "gold")] == [[1, 1, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(-2, [0, 1, 1, 1]), (-1, [0, 1, 2, 0]), (0, [0, 2, 1, 0]), (2, [2, 1, 0, 0])],
)
def test_a_label_is_kept_when_its_validation_score_is_above_the_threshold(
    analysis, threshold, expected
):
    assert counts(statistics.validated(analysis, threshold)) == expected
    assert statistics.score_thresholds(analysis) == (-2, 3)


def test_a_class_that_nobody_gave_is_no_interpretation():
    table = pd.DataFrame({"item": ["i", "j"], "annotator": "A", "label": ["a", "b"]})
    analysis = fit(load(table), model="majority")
    assert counts(statistics.validated(analysis, -1)) == [0, 2, 0, 0]
    assert list(shared.contents(analysis)) == ["part", "markables", "annotations"]


def test_the_real_documents(real_analysis):
    whole = contents(Curation(real_analysis)).iloc[-1]
    assert whole[["documents", "markables", "annotations"]].tolist() == [3, 929, 5610]
    none, one, two, more = counts(statistics.readings(real_analysis, 0.5))
    assert two + more == len(real_analysis.ambiguous(0.5))
    assert none + one + two + more == 929
