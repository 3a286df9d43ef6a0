"""Schools are found where they are, and nowhere else. All crowds are simulated unless named."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from benchmarks import planting, spam_trials
from benchmarks.schools import crowds
from benchmarks.schools.crowds import Shape, alike, plant, simulated
from benchmarks.schools.trials import annotators_of, false_alarms, recovery
from cmpa_core import fit
from cmpa_core.analysis.schools import answers, search

TEAM, SPARSE = Shape(9, 300, 9, 2), Shape(45, 2000, 4, 4)


@pytest.mark.parametrize("maker", crowds.WITHOUT_SCHOOLS, ids=lambda maker: maker.__name__)
def test_none_is_found_where_there_is_none(maker):
    assert not any(false_alarms(maker, [TEAM, Shape(18, 600, 9, 3)], draws=2))


def test_a_few_weak_people_who_agreed_by_luck_are_no_school():
    assert not any(false_alarms(crowds.difficulty, [Shape(30, 800, 6, 2)], draws=2))


@pytest.mark.parametrize("planted", [1, 2])
@pytest.mark.parametrize("shape", [TEAM, SPARSE])
def test_planted_schools_are_found(shape, planted):
    result = recovery(simulated(alike, shape, 0), 0, planted)
    assert result["found"] and result["placed"] >= 0.9 and result["right"] >= 0.95


@pytest.mark.parametrize("name", ["dog", "temp"])
def test_a_school_planted_in_a_real_crowd_is_found(name, shared_data):
    assert recovery(pd.read_csv(shared_data / f"crowd/{name}/labels.csv", dtype=str), 0)["found"]


def test_a_gap_too_small_to_see_makes_no_school(shared_data):
    crowd = pd.read_csv(shared_data / "crowd" / "ZC_all" / "labels.csv", dtype=str)
    assert not annotators_of(crowd)["school"].any()


def test_a_colluding_pair_and_some_bystanders_are_no_school(real_corpus):
    kinds = ["went_bad", "agrees_always", "colluding"]
    planted, _ = planting.plant(real_corpus, kinds, 60, np.random.default_rng(0))
    assert fit(planted).schools.empty


def test_unrelated_copying_pairs_are_listed_and_are_no_school(shared_data, monkeypatch):
    dog = spam_trials.load_set(shared_data, "dog")
    *_, trial = islice(spam_trials.trials(dog, 50, 100, seed=0), 3)
    analysis = fit(trial.corpus)
    assert analysis.schools.empty
    assert len(analysis.lookalikes) == 3
    monkeypatch.setattr(search, "MOST_IN_PAIRS", 1.1)
    assert fit(trial.corpus).lookalikes.empty


def test_the_two_known_groups_of_hs_brexit_are_found(shared_data):
    folder = shared_data / "opinions/hs-brexit"
    found = annotators_of(pd.read_csv(folder / "labels.csv"))
    known = pd.read_csv(folder / "annotators.csv", index_col="annotator")["group"]
    assert sorted(found.groupby(known)["school"].agg(tuple)) == [(1, 1, 1), (2, 2, 2)]
    assert set(found["flag"]) == {"ok"}


def test_neither_row_order_nor_ids_matter_even_where_only_a_sample_is_searched(monkeypatch):
    monkeypatch.setattr(answers, "_PANEL", 36)
    monkeypatch.setattr(answers, "_MOST_ANSWERS", 4000)
    crowd, planted = plant(simulated(alike, SPARSE, 1), 1)
    rng = np.random.default_rng(0)
    names = dict(zip(planted.index, rng.permutation(planted.index), strict=True))
    renamed = crowd.sample(frac=1, random_state=0).assign(
        worker=lambda rows: rows["worker"].map(names),
        task=lambda rows: rng.permutation(SPARSE.items)[rows["task"]],
        label=lambda rows: 3 - rows["label"],
    )
    before, after = annotators_of(crowd)["school"], annotators_of(renamed)["school"]
    assert (before > 0).sum() > 30
    assert before.tolist() == after[before.index.map(names)].tolist()


def test_a_ring_does_not_hide_a_school_or_join_one():
    crowd, planted = plant(simulated(alike, Shape(12, 400, 12, 2), 0), 0)
    rng = np.random.default_rng(0)
    source = np.where(rng.random(400) < 0.6, crowd.groupby("task")["label"].first(), 1)
    ring = [pd.DataFrame({"task": range(400), "worker": f"r{j}", "label": source}) for j in "1234"]
    school = annotators_of(pd.concat([crowd, *ring]))["school"]
    assert (school[planted.index] == planted + 1).all()
    assert not school.filter(like="r").any()


def team(right, minority, parts_on, items=600):
    """Two even classes. The first `minority` people answer the other way on a share of items."""
    rng = np.random.default_rng(0)
    truth = np.arange(items)[:, None] % 2 == 1
    turned = (np.arange(items)[:, None] < parts_on * items) & (np.arange(len(right)) < minority)
    return truth ^ turned ^ (rng.random(turned.shape) > right)


def people_of(given):
    task, worker = np.indices(given.shape).reshape(2, -1)
    label = np.where(given.ravel(), "a", "b")
    return annotators_of(pd.DataFrame({"task": task, "worker": worker + 10, "label": label}))


@pytest.mark.parametrize(
    ("right", "minority", "parts_on"),
    [([0.92] * 12, 4, 0.4), ([0.92] * 12, 4, 0.45), ([0.98] * 3 + [0.88] * 7, 3, 0.3)],
    ids=["far apart", "further apart", "careful"],
)
def test_a_school_with_one_sign_of_a_ring_is_found(right, minority, parts_on):
    people = people_of(team(right, minority, parts_on))
    assert people["school"].tolist() == [2] * minority + [1] * (len(right) - minority)
    assert set(people["flag"]) == {"ok"}


@pytest.mark.parametrize(
    ("right", "parts_on"),
    [([0.92] * 12, 0.5), ([0.92] * 12, 0.6), ([1] * 4 + [0.88] * 8, 0.4)],
    ids=["unrelated", "opposed", "flawless"],
)
def test_what_may_be_a_school_or_a_ring_is_watched_as_such(right, parts_on):
    people = people_of(team(right, 4, parts_on))
    assert not people["school"].any()
    assert people["flag"].tolist() == ["watch"] * 4 + ["ok"] * 8
    assert set(people["kind"].iloc[:4]) == {"school_or_ring"}
    assert "cannot tell whether they are a school" in people["reason"].iloc[0]


def test_copiers_who_sometimes_answer_for_themselves_are_no_careful_school():
    source, own = team([1] * 10, 3, 0.3), team([0.88] * 10, 0, 0)
    copied = (np.random.default_rng(1).random(own.shape) < 0.94) & (np.arange(10) < 3)
    assert not people_of(np.where(copied, source, own))["school"].any()


def test_copies_of_a_guesser_are_spammers():
    people = people_of(team([1] * 4 + [0.88] * 8, 4, 0.5))
    assert people["flag"].tolist() == ["spammer"] * 4 + ["ok"] * 8
    assert "like accounts that copy" in people["reason"].iloc[0]


def test_a_careful_school_is_found_with_three_answers_an_item(shared_data):
    assert recovery(pd.read_csv(shared_data / "crowd/product/labels.csv", dtype=str), 2)["found"]


def test_ratings_need_only_another_coding():
    rng = np.random.default_rng(0)
    item, annotator = np.divmod(np.arange(300 * 8), 8)
    worth, taste = rng.normal(size=(2, 300))
    common = 3 + worth[item] + rng.normal(0, 0.6, len(item))

    def schools(scores):
        levels = scores.round().clip(0, 6).astype(int)
        given = answers.AnswerPoints(annotator, item, levels, np.arange(7.0)[:, None], 8, 300)
        return search.find_schools(given).schools.group.tolist()

    assert schools(common + 1.2 * taste[item] * (annotator < 3)) == [1, 1, 1, 0, 0, 0, 0, 0]
    assert schools(common + (annotator < 3)) == [-1] * 8  # generous, with the same view
