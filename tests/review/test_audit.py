"""An audit of a project, as its users go about it. The crowd is simulated."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.model.sampling import Tally, stratify
from cmpa_core.review.audit_sheet import filled_rows, read_checks


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """A project, and the truth. On every fifth item, the whole crowd shares one mistake."""
    folder = tmp_path_factory.mktemp("audit")
    random = np.random.default_rng(0)
    seen = random.integers(3, size=400)
    names = np.array(["cat", "dog", "owl"])
    rows = [
        (f"{item:03}", f"w{who}", names[seen[item] if random.random() < 0.85 else who % 3])
        for item in range(400)
        for who in random.choice(12, 5, replace=False)
    ]
    table = pd.DataFrame(rows, columns=["markable", "annotator", "label"])
    table.assign(text="photo " + table["markable"]).to_csv(folder / "pets.csv", index=False)
    cmpa.Workspace(folder / "ws").create("pets", folder / "pets.csv").fit()
    truth = names[(seen + (np.arange(400) % 5 == 0)) % 3]
    return folder / "ws", {f"{item:03}": label for item, label in enumerate(truth.tolist())}


@pytest.fixture
def project(crowd, tmp_path):
    return cmpa.Workspace(shutil.copytree(crowd[0], tmp_path / "ws")).open("pets")


@pytest.fixture
def filled(crowd):
    return lambda sheet: sheet.assign(label=sheet["markable"].map(crowd[1]))


def codes(result):
    return {finding.code for finding in result.findings}


def decide(project, rows):
    for markable, label in rows[["markable", "label"]].to_numpy():
        verdict = cmpa.Verdict(document="", markable=markable, kind="choose", labels=[label])
        project.journal.record(verdict)


def test_it_finds_the_errors_that_a_crowd_shares_and_corrects_the_confidence(project, filled):
    before = project.fit().labels
    truth = (filled(before)["label"] == before["label"]).mean()
    result = project.score_audit(filled(project.draw_audit(100, seed=0)))
    assert result.low < truth < result.high < before["confidence"].mean()
    after = project.curation().analysis.labels
    assert after["confidence"].mean() == pytest.approx(result.accuracy, abs=0.02)
    assert after[["label", "review_rank"]].equals(before[["label", "review_rank"]])
    assert after.sort_values("review_rank")["confidence"].round(3).is_monotonic_increasing
    assert project.fit(cmpa.Settings(model="majority")).estimate.recalibration is None


def test_the_result_is_in_the_report_and_the_release(project, filled, tmp_path):
    result = project.score_audit(filled(project.draw_audit(40, seed=0)))
    curation = cmpa.Project(project.folder).curation()
    cmpa.export(curation, tmp_path / "out")
    stated = json.loads((tmp_path / "out/release.json").read_text())["audit"]
    assert (stated["statement"], stated["stale"]) == (result.statement, False)
    assert result.statement in cmpa.report_html(curation)


def test_the_order_hides_the_confidence(project):
    project.draw_audit(200, seed=0)
    band = project.journal.audits.of(project.corpus())[0].sample["band"].to_numpy()
    assert abs(np.corrcoef(band, np.arange(200))[0, 1]) < 0.2
    assert any(len(set(four)) < 4 for four in band.reshape(-1, 4))


def test_blanks_come_back_and_more_checks_add_up(project, filled):
    sheet = filled(project.draw_audit(60, seed=0))
    assert project.draw_audit(60)["markable"].equals(sheet["markable"])
    assert "audit_skipped" not in codes(project.score_audit(sheet[:10]))
    first = project.score_audit(sheet.assign(label=sheet["label"].mask(sheet.index % 6 == 4, "")))
    assert first.checked == 51 and "audit_skipped" in codes(first)
    more = filled(project.draw_audit(first.more_checks))
    assert more["markable"].isin(sheet["markable"]).sum() == 9
    second = project.score_audit(more)
    assert second.checked == 51 + first.more_checks and "audit_skipped" not in codes(second)
    assert (second.high - second.low) / (first.high - first.low) == pytest.approx(0.5, abs=0.1)


def test_scoring_twice_stores_nothing_and_a_correction_counts(project, filled):
    sheet = filled(project.draw_audit(30, seed=0))
    first, revision = project.score_audit(sheet), project.journal.revision
    assert project.score_audit(sheet) == first and project.journal.revision == revision
    other = project.score_audit(sheet.assign(label="cat"))
    assert other.checked == 30 and other.accuracy < first.accuracy


def test_learning_from_the_sample_cannot_raise_its_score(project, filled):
    sheet = filled(project.draw_audit(40, seed=0))
    first = project.score_audit(sheet)
    decide(project, sheet)
    assert not project.score_audit(sheet).stale
    project.learn_from_decisions()
    later = project.score_audit(sheet)
    assert later.accuracy == first.accuracy < 1 and later.stale


def test_verdicts_and_controls_are_left_out(project, filled, tmp_path):
    known = filled(project.fit().labels)[["markable", "label"]]
    known[:20].to_csv(tmp_path / "controls.csv", index=False)
    project.attach(controls=tmp_path / "controls.csv")
    decide(project, known[20:25])
    sheet = project.draw_audit(1000)
    assert set(sheet["markable"]) == set(known["markable"][25:])
    result, labels = project.score_audit(filled(sheet)), project.fit().labels
    exact = (labels["label"] == known["label"])[25:].mean()
    assert [result.low, result.accuracy, result.high] == pytest.approx([exact] * 3)
    assert (labels["confidence"][:20] == 1).all() and "audit_settled" in codes(result)
    with pytest.raises(cmpa.InputError, match="have been checked"):
        project.draw_audit(1)


def test_an_import_makes_it_stale_until_it_is_undone(project, filled, tmp_path):
    sheet = filled(project.draw_audit(30, seed=0))
    (tmp_path / "more.csv").write_text("markable,annotator,label\n400,w1,cat\n001,new,cat\n")
    project.update(tmp_path / "more.csv")
    assert project.score_audit(sheet).stale
    assert "This audit is stale" in cmpa.report_html(project.curation())
    project.undo_import()
    assert not project.curation().audit_result.stale
    project.update(tmp_path / "more.csv")
    fresh = project.score_audit(filled(project.draw_audit(25, seed=1)))
    assert (fresh.checked, fresh.labels, fresh.stale) == (25, 401, False)
    assert project.score_audit(sheet).checked == 30  # an earlier sheet finds its own audit


def test_a_sheet_as_a_spreadsheet_saves_it_gives_the_same(project, filled, tmp_path):
    sheet = filled(project.draw_audit(30, seed=0))
    saved = sheet.assign(markable=sheet["markable"].astype(int), label=sheet["label"].str.title())
    saved.sort_values("label").to_csv(tmp_path / "a.csv", sep=";", encoding="utf-16", index=False)
    saved.drop(columns="text").to_excel(tmp_path / "b.xlsx", index=False)
    dated = sheet.assign(markable="3-Apr")
    audits, wanted = project.journal.audits.of(project.corpus()), sheet[["markable", "label"]]
    for given in (tmp_path / "a.csv", tmp_path / "b.xlsx", dated):
        checks = read_checks(filled_rows(given), audits, project.corpus()).checks
        assert checks == {("", markable): label for markable, label in wanted.to_numpy()}


def test_bad_sheets_store_nothing(project, filled):
    sheet = filled(project.draw_audit(10, seed=0))
    typo = sheet.assign(label=["dgo", *sheet["label"][1:]])
    bad = {
        "No annotator used 'dgo'": typo,
        "has two labels": pd.concat([sheet.assign(label="cat"), sheet.assign(label="dog")]),
        "No row has a label": sheet.assign(label=""),
        "no column 'label'": sheet.drop(columns="label"),
        "No row is of a sample": sheet.assign(markable="x", text=""),
    }
    for cause, rows in bad.items():
        with pytest.raises(cmpa.InputError, match=cause):
            project.score_audit(rows)
    assert project.curation().audit_result is None
    assert project.score_audit(typo, new_classes=True).checked == 10


def test_rows_that_were_not_drawn_do_not_count(project, filled):
    project.draw_audit(10, seed=0)
    result = project.score_audit(filled(project.fit().labels))
    assert result.checked == 10 and "audit_strays" in codes(result)


def test_majority_vote_is_scored_on_the_same_checks(project):
    sheet = project.draw_audit(400)
    voted = cmpa.fit(project.corpus(), model="majority").labels.set_index("markable")["label"]
    result = project.score_audit(sheet.assign(label=sheet["markable"].map(voted)))
    assert result.majority_accuracy == 1 > result.accuracy


@pytest.mark.parametrize("shared_errors", [0.0, 0.03, 0.3])
def test_the_interval_holds_though_the_confidence_misleads(shared_errors):
    random = np.random.default_rng(0)
    confidence = 1 - random.beta(0.2, 3, 1500) / 2
    credit = (random.random(1500) < confidence * (1 - shared_errors)).astype(float)
    held = []
    for _ in range(600):
        band, order = stratify(confidence, random)
        low, high = Tally.of(np.bincount(band), band[order[:100]], credit[order[:100]]).interval
        held.append(low <= credit.mean() <= high)
    assert np.mean(held) >= 0.93


def test_a_band_without_a_check_may_be_anything():
    low, high = Tally.of(np.array([10, 90]), np.zeros(10, int), np.ones(10)).interval
    assert (low, high) == pytest.approx((0.1, 1))


@pytest.mark.parametrize(
    ("check", "accuracy"),
    [("DO(m2)", 1), ("DO(m1)", 1), ("DO(m3)", 0.8), ("DO(m5)", 0.8), ("DN", 0.8)],
)
def test_a_link_to_an_earlier_mention_of_the_same_chain_is_right(tmp_path, check, accuracy):
    labels = {"m1": "DN", "m2": "DO(m1)", "m3": "DN", "m4": "DO(m2)", "m5": "DO(m4)"}
    rows = [("tale", item, who, label) for item, label in labels.items() for who in "abc"]
    table = pd.DataFrame(rows, columns=["document", "markable", "annotator", "label"])
    table.to_csv(tmp_path / "links.csv", index=False)
    project = cmpa.Workspace(tmp_path / "ws").create("links", tmp_path / "links.csv")
    sheet = project.draw_audit(5)
    result = project.score_audit(sheet.assign(label=sheet["markable"].map(labels | {"m4": check})))
    assert (result.accuracy, result.majority_accuracy) == pytest.approx((accuracy, accuracy))
