"""What a fit says of its schools, and what belonging to one excuses."""

import numpy as np
import pandas as pd
import pytest

from cmpa_core import InputError, export, fit
from cmpa_core.exports.report import report_html
from cmpa_core.review.curation import Curation
from tests.analysis.corpora import corpus_of, crowd_lines, two_schools_lines


@pytest.fixture(scope="module", params=["community", "mpa", "majority"])
def analysis(request):
    return fit(corpus_of(*two_schools_lines()), model=request.param)


def test_both_schools_are_found_and_nobody_is_flagged(analysis):
    people = analysis.annotators
    assert sorted(people.groupby("school")["annotator"].agg("".join)) == ["abc", "xyz"]
    assert set(people["flag"]) == {"ok"} and analysis.lookalikes.empty
    assert analysis.schools["agreement_within"].tolist() == [1, 1]
    assert analysis.schools["agreement_across"].tolist() == [0.8, 0.8]
    said = {finding.code: finding.text for finding in analysis.findings}
    assert "3 and 3" in said["schools"]


def test_the_items_on_which_they_part_are_listed_with_each_answer(analysis):
    parting = analysis.parting_items
    assert set(parting["markable"]) == {f"m{item}" for item in range(10, 30)}
    strict = analysis.annotators.set_index("annotator").loc["a", "school"]
    assert set(parting[f"label_{strict}"]) == {"no"}
    assert set(parting[f"label_{3 - strict}"]) == {"yes"}


def test_each_schools_labels_are_exported(analysis, tmp_path):
    export(analysis, tmp_path)
    labels = pd.read_csv(tmp_path / "school-labels.csv")
    assert sorted((labels["label"] == "yes").groupby(labels["school"]).sum()) == [10, 30]
    assert labels["parted"].sum() == 40


def test_a_spammer_among_schools_is_still_flagged():
    rng = np.random.default_rng(0)
    lines = two_schools_lines(items=300)
    lines += [f"m{i} coin {rng.choice(['yes', 'no'])}" for i in range(300)]
    lines += [f"m{i} always yes" for i in range(300)]
    people = fit(corpus_of(*lines)).annotators.set_index("annotator")
    assert set(people.index[people["flag"] != "ok"]) == {"coin", "always"}
    assert set(people.index[people["school"].isna()]) == {"coin", "always"}


def test_a_school_that_met_its_items_last_did_not_go_bad():
    lines = [
        f"m{i} {name} c{(i + (i >= 150 and name in 'xyz')) % 2} @{1 + i // 10}"
        for i in range(200)
        for name in "abcdefxyz"
    ]
    people = fit(corpus_of(*lines)).annotators
    assert people["school"].tolist() == [1] * 6 + [2] * 3
    assert set(people["flag"]) == {"ok"}


def test_the_report_shows_the_schools():
    html = report_html(Curation(fit(corpus_of(*two_schools_lines()))))
    assert 'id="schools"' in html and html.count("<td>yes (3 of 3)</td>") == 20
    assert "On all 20, school 1 says" in html


def test_without_schools_nothing_is_shown_or_written(tmp_path):
    plain = fit(corpus_of(*crowd_lines(dict.fromkeys("abcdef", 0.8))))
    assert plain.annotators["school"].isna().all()
    assert plain.schools.empty and plain.parting_items.empty and plain.school_labels.empty
    assert 'id="schools"' not in report_html(Curation(plain))
    assert "school-labels.csv" not in export(plain, tmp_path)
    with pytest.raises(InputError, match="No schools of thought"):
        export(plain, tmp_path, "school-labels")
