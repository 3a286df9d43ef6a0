"""A project's controls, and its switch for learning from decisions."""

import shutil

import pandas as pd
import pytest

from cmpa_core import Settings, Verdict
from cmpa_core.review.queue import Filters, review_queue

QUICK = Settings(model="mpa")


def known(analysis):
    """The markable and label of each candidate that the model was told is true."""
    rows = analysis.candidates.take(analysis.encoding.decisions.known)
    return dict(zip(rows["markable"], rows["label"], strict=True))


def decide(project, markable, *labels, kind="choose"):
    return project.journal.record(Verdict(document="", markable=markable, kind=kind, labels=labels))


@pytest.fixture
def controls(save):
    def write(**labels):
        return save(pd.DataFrame(labels.items(), columns=["item", "label"]), "known.csv")

    return write


@pytest.mark.parametrize("cumulative", [True, False])
def test_controls_are_remembered_through_updates(cumulative, workspace, crowd, save, controls):
    late = crowd["markable"] == "m60"
    file = controls(m1="class-2", m60="class-3")
    project = workspace.create("pets", save(crowd[~late]), controls=file)
    file.unlink()
    assert known(project.fit(QUICK)) == {"m1": "class-2"}
    project.update(save(crowd if cumulative else crowd[late], "next.csv"), settings=QUICK)
    shutil.rmtree(project.folder / "cache")
    reopened = workspace.open("pets").fit(QUICK)
    assert known(reopened) == {"m1": "class-2", "m60": "class-3"}
    assert reopened.receipt.controls == 2


def test_newer_controls_replace_the_old_even_before_they_match(workspace, crowd, save, controls):
    late = crowd["markable"] == "m60"
    first = save(crowd[~late])
    project = workspace.create("pets", first, controls=controls(m1="class-2"))
    project.update(first, controls=controls(m2="class-1"), settings=QUICK)
    assert known(project.fit(QUICK)) == {"m2": "class-1"}
    project.update(first, controls=controls(m2="class-1", m60="class-3"), settings=QUICK)
    changes = project.update(save(crowd[late], "next.csv"), settings=QUICK)
    assert known(changes.analysis) == {"m2": "class-1", "m60": "class-3"}


def test_verdicts_reach_a_fit_only_while_the_switch_is_on(project, workspace):
    decide(project, "m1", "Class-2")
    decide(project, "m2", "class-1", "class-2", kind="ambiguous")
    decide(project, "m3", "class-1", kind="problem")
    decide(project, "gone", "class-1")
    before = project.fit(QUICK)
    assert known(before) == {}
    project.learn_from_decisions()
    assert known(workspace.open("pets").fit(QUICK)) == {"m1": "class-2"}
    entry = decide(project, "m4", "class-3", kind="accept")
    for analysis in (workspace.open("pets").fit(QUICK), project.update(settings=QUICK).analysis):
        assert known(analysis) == {"m1": "class-2", "m4": "class-3"}
    project.journal.undo(entry)
    assert known(project.curation(QUICK).analysis) == {"m1": "class-2"}
    project.learn_from_decisions(False)
    assert project.fit(QUICK).summary() == before.summary()


def test_a_learned_fit_is_cached(project, workspace, forbid):
    project.learn_from_decisions()
    decide(project, "m1", "class-2")
    summary = project.fit(QUICK).summary()
    forbid("parse", "fit")
    assert workspace.open("pets").fit(QUICK).summary() == summary


def test_a_learned_verdict_outranks_a_control_and_is_not_scored(workspace, crowd, save, controls):
    gold = save(crowd.drop_duplicates("markable")[["markable", "label"]], "key.csv")
    project = workspace.create("pets", save(crowd), gold=gold, controls=controls(m1="class-1"))
    project.learn_from_decisions()
    decide(project, "m1", "class-3")
    decide(project, "m2", "class-3")
    curation = project.curation(QUICK)
    assert known(curation.analysis) == {"m1": "class-3", "m2": "class-3"}
    assert curation.analysis.summary()["gold_markables"] == 58
    assert review_queue(curation, 0.5, Filters()).reviewed == 2
