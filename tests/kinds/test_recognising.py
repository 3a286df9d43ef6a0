"""The warning that labels read as classes look like ticks or ratings."""

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.readers.recipe import Recipe


def table(labels, each=2):
    rows = np.arange(len(labels))
    return pd.DataFrame({"item": rows // each, "annotator": rows % each, "label": labels})


def numbers(points, slip):
    rng = np.random.default_rng(0)
    truth = rng.integers(len(points), size=200).repeat(4)
    return table(np.array(points)[slip(truth, rng).clip(0, len(points) - 1)], each=4)


def near(truth, rng):
    return truth + rng.integers(-1, 2, len(truth)) * (rng.random(len(truth)) < 0.4)


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (table(["[a] [b]", "[a]"]), "--label-type multi"),
        (table(['["a", "b"]', '["a"]']), "--label-type multi"),
        (table(["a;b", "a", "b", "b;a"]), "--label-type multi --separator ';'"),
        (table([*"abab"], 1).assign(item=[1, 1, 2, 2]), "--label-type multi"),
        (
            table(["Often", "Never", "Sometimes"]),
            "--label-type rating --scale Never,Sometimes,Often",
        ),
        (numbers([1, 2, 3, 4, 5], near), "--label-type rating"),
        (numbers(["1", "1,5", "2", "2,5", "5"], near), "--label-type rating"),
    ],
)
def test_labels_are_read_as_the_kind_that_they_look_like(rows, flags):
    choice = cmpa.load(rows).kind.choice
    assert Recipe(**vars(choice)).as_flags().startswith(flags)
    assert cmpa.load(rows, label_type="class").kind.name == "class"


@pytest.mark.parametrize(
    "rows",
    [
        table(["Paris, France", "Lyon, France", "Paris, Texas", "none"]),
        table(["[yes]", "[no]"]),
        table(["good", "bad"]),
        numbers(
            [1, 2, 3, 4, 5], lambda t, rng: np.where(rng.random(800) < 0.3, rng.permutation(t), t)
        ),
        numbers([1, 2, 3, 4], lambda t, rng: t ^ (rng.random(800) < 0.3)),
    ],
)
def test_classes_are_left_in_peace(rows):
    assert (cmpa.load(rows).kind.name, cmpa.load(rows).other_kind) == ("class", None)


def test_public_classes_raise_no_warning_and_ordered_ones_a_note(shared_data):
    files = (shared_data / "crowd").glob("*/labels.csv")
    guesses = {file.parent.name: cmpa.load(file).other_kind for file in files}
    found = {name: guess.sure for name, guess in guesses.items() if guess}
    assert found == {"adult": False, "web": False}
    notes = cmpa.agreement(cmpa.load(shared_data / "crowd/web/labels.csv")).receipt.notes
    assert "--label-type rating" in notes[-1]


def test_public_ratings_are_read_as_such(shared_data):
    files = (shared_data / "ratings").glob("*/labels.csv")
    assert [cmpa.load(file).kind.name for file in files] == ["rating"] * 5
