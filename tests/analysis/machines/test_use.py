import json

import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.exports.report import report_html
from cmpa_core.review.queue import Filters, review_queue
from tests.analysis.machines.crowds import noisy, table

TRUTH = [*"ABC"] * 30
BIASED = ["A" if label == "B" and item < 45 else label for item, label in enumerate(TRUTH)]
PEOPLE = table(ann=TRUTH, bob=TRUTH, eve=noisy(TRUTH, 0.1, 0))


def test_machines_change_nothing_about_people():
    machines = table(m1=[*BIASED, "A"], m2=[label.lower() for label in BIASED], m3=["Z"] * 90)
    alone = cmpa.fit(cmpa.load(PEOPLE))
    marked = cmpa.load(pd.concat([machines, PEOPLE]), mark_machines=["m1", "m2", "m3"])
    for corpus in (cmpa.load(PEOPLE, machines=machines), marked):
        beside = cmpa.fit(corpus)
        for name in ("labels", "candidates", "annotators", "abilities", "communities", "schools"):
            pd.testing.assert_frame_equal(
                getattr(beside, name), getattr(alone, name), check_exact=True
            )
        pd.testing.assert_series_equal(beside.agreement.overall, alone.agreement.overall)


def test_a_profile_and_shared_mistakes():
    corpus = cmpa.load(PEOPLE, machines=table(m1=BIASED, m2=BIASED, other=noisy(TRUTH, 0.3, 5)))
    analysis = cmpa.fit(corpus)
    own = analysis.machine_abilities.query("machine == 'm1'")
    assert own["sensitivity"].tolist() == pytest.approx([1, 0.5, 1], abs=0.02)
    assert own["specificity"].tolist() == pytest.approx([0.75, 1, 1], abs=0.02)
    pairs = analysis.machine_mistakes
    assert pairs.loc[0, ["first", "second", "same_mistake"]].tolist() == ["m1", "m2", 15]
    assert pairs["correlation"].tolist() == pytest.approx([1, 0, 0], abs=0.25)
    assert "m1 and m2 are the most alike" in report_html(cmpa.Curation(analysis))


def test_the_queue_has_the_items_where_a_sure_crowd_differs():
    people = table(ann=TRUTH, bob=["-", "-", *TRUTH[2:]], eve=["-", "-", *TRUTH[2:]])
    curation = cmpa.Curation(cmpa.fit(cmpa.load(people, machines=table(bot=BIASED))))
    queue = review_queue(curation, 0.5, Filters(kind="machine"))
    assert sorted(queue.items) == list(range(4, 45, 3))  # item 1 has only one answer


def test_the_school_that_a_machine_sides_with():
    one, other = [*"AB"] * 40, [*"AB"] * 25 + [*"BA"] * 15
    people = {f"p{n}": noisy(one if n < 5 else other, 0.04, n, "AB") for n in range(8)}
    between = one[:65] + other[65:]
    analysis = cmpa.fit(cmpa.load(table(**people), machines=table(a=one, b=other, c=between)))
    assert analysis.machines["school"].tolist() == [1, 2, pd.NA]


@pytest.mark.parametrize("model", ["community", "majority"])
def test_machines_that_err_together_do_not_outvote_people(model):
    near_copies = {f"m{n}": noisy(BIASED, 0.03, n) for n in range(8)}
    corpus = cmpa.load(table(ann=TRUTH, bob=TRUTH), machines=table(**near_copies))
    assert cmpa.fit(corpus, model=model, machines_vote=True).labels["label"].tolist() == TRUTH


def test_the_case_of_four_machines(shared_data):
    answers = shared_data.parent / "cases" / "machines-outvote" / "answers.csv"
    corpus = cmpa.load(answers, mark_machines=["m1", "m2", "m3", "m4"])
    voted = cmpa.fit(corpus, machines_vote=True)
    assert voted.labels["label"].equals(cmpa.fit(corpus).labels["label"])
    assert voted.annotators["accuracy"].min() > 0.99


def test_votes_settle_splits_and_a_copy_changes_nothing():
    people = table(ann=noisy(TRUTH, 0.3, 1), bob=noisy(TRUTH, 0.3, 2))
    machines = {"m1": noisy(TRUTH, 0.2, 3), "m2": noisy(TRUTH, 0.2, 4)}
    corpus = cmpa.load(people, machines=table(**machines))
    before, voted = cmpa.fit(corpus), cmpa.fit(corpus, machines_vote=True)
    assert (voted.labels["label"] == TRUTH).sum() > (before.labels["label"] == TRUTH).sum() + 5
    pd.testing.assert_frame_equal(voted.machines, before.machines)
    copied = cmpa.load(people, machines=table(**machines, copy=machines["m2"]))
    pd.testing.assert_frame_equal(cmpa.fit(copied, machines_vote=True).labels, voted.labels)


def test_ratings_say_that_machines_do_not_vote():
    corpus = cmpa.load(table(a="1234", b="1244", m="1111"), mark_machines="m", label_type="rating")
    analysis = cmpa.fit(corpus, machines_vote=True)
    assert not analysis.summary()["machines_voted"]
    assert analysis.receipt.findings[-1].code == "machines_cannot_vote"


def test_exports_take_a_machines_label_where_nobody_judged(tmp_path):
    analysis = cmpa.fit(cmpa.load(PEOPLE, machines=table(bot=[*BIASED, "A", "C", "no idea"])))
    cmpa.export(cmpa.Curation(analysis, fill_from="bot"), tmp_path)
    for name in ("labels.csv", "labels-for-spreadsheets.csv", "soft-labels.csv"):
        rows = pd.read_csv(tmp_path / name).query("source == 'machine'")
        assert rows[["markable", "label", "machine"]].to_numpy().tolist() == [
            ["i90", "A", "bot"],
            ["i91", "C", "bot"],
        ]
    lines = (tmp_path / "labels.jsonl").read_text().splitlines()[-2:]
    # Its A was right on 30 of 45 items, and its C on all 30.
    assert [json.loads(line)["confidence"] for line in lines] == pytest.approx([0.67, 0.99], 0.01)
    with pytest.raises(cmpa.InputError, match="no machine 'robot'"):
        cmpa.export(cmpa.Curation(analysis, fill_from="robot"), tmp_path)


def test_a_machine_that_people_hardly_checked_fills_nothing(tmp_path):
    analysis = cmpa.fit(cmpa.load(PEOPLE, machines=table(bot="ABC" + "-" * 87 + "A")))
    with pytest.raises(cmpa.InputError, match="only 3"):
        cmpa.export(cmpa.Curation(analysis, fill_from="bot"), tmp_path)
