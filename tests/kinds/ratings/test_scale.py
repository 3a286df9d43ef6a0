"""Reading ratings."""

import numpy as np
import pandas as pd
import pytest

from cmpa_core import InputError, fit, load
from cmpa_core.kinds.ratings.scale import Scale
from tests.corpus.findings import codes, said


@pytest.fixture
def read(tmp_path):
    def run(labels, **more):
        rows = [f"{n // 2};r{n % 2};{label}" for n, label in enumerate(labels)]
        (tmp_path / "a.csv").write_text("\n".join(["item;annotator;label", *rows]), "utf-8")
        return load(tmp_path / "a.csv", label_type="rating", **more)

    return run


def test_each_number_has_one_spelling(read):
    corpus = read(["1,5", "1.50", "2,0", "+2", "−1", "-0", ",5", "1e1"])
    assert list(corpus.judgments["label"]) == ["1.5", "1.5", "2", "2", "-1", "0", "0.5", "10"]


def test_words_count_from_one_in_the_order_given(read):
    labels = fit(read(["None", "OFTEN", "often", "often"], scale="none,a bit,Often")).labels
    assert labels[["label", "value"]].to_numpy().tolist() == [["a bit", 2], ["Often", 3]]


@pytest.mark.parametrize(
    ("labels", "scale", "cause"),
    [
        (["1", "2", "high"], None, "'high' is not a number"),
        (["1", "2", "inf"], None, "'inf' is not a number"),
        (["1", "2", "7"], "1,2,3", "'7' is not on the scale 1, 2, 3"),
        (["no", "yes", "maybe"], "no,yes", "'maybe' is not on the scale"),
        (["no", "yes", "1"], "no,yes", "'1' is not on the scale"),
    ],
)
def test_a_rating_off_the_scale_names_its_line(read, labels, scale, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(labels, scale=scale)
    assert error.value.line == 4


@pytest.mark.parametrize("scale", ["only", "a,,b", "a,b,A", "1,2,2.0"])
def test_a_scale_needs_distinct_points(read, scale):
    with pytest.raises(InputError, match="low to high"):
        read(["1"], scale=scale)


def test_gold_may_lie_between_and_beyond_the_points(read):
    gold = pd.DataFrame({"item": [0, 1], "label": ["1,25", "7"]})
    assert list(read([1, 2, 2, 2], scale="1,2", gold=gold).gold["label"]) == ["1.25", "7"]


def test_a_rating_far_from_all_others_is_pointed_out(read):
    assert "44 in a.csv, line 52" in said(read([1, 2, 3, 4, 5] * 10 + [44]), "slips")
    assert not codes(read([0] * 60 + [5, 10, 100]))


@pytest.mark.parametrize(
    ("given", "points"),
    [
        ([1, 2, 5], 5),
        ([1, 5], 5),
        ([0, 25, 100], 5),
        ([1.5, 2], 2),
        ([3], 1),
        ([0, 0.12345, 1], 101),
    ],
)
def test_an_unstated_scale_has_the_steps_that_its_ratings_show(given, points):
    assert len(Scale.spanning(np.array(given, float)).points) == points
