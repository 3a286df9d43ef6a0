"""What must hold for every registered kind of label. tests/dashboard/test_every_kind.py opens
their pages. All crowds here are simulated."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import cmpa_core as cmpa
from cmpa_core.core.models import general_models
from cmpa_core.kinds import KINDS
from tests.kinds.crowds import crowd_of

KEYS = ["document", "markable"]
LABELS = ["item", *KEYS, "label", "class", "probability", "confidence", "tie", "annotations"]
ANNOTATORS = ["annotator", "judgments", "annotations", "community", "membership", "accuracy"]
FLAGS = ["informedness", "flag", "reason", "kind", "odds", "fast", "damage", "swayed", "school"]


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def answers(kind):
    rows = crowd_of(kind).judgments.query("mode == 'annotation'")
    return rows[[*KEYS, "annotator", "label"]].astype("str").reset_index(drop=True)


@pytest.fixture(scope="module")
def gold(kind):
    return crowd_of(kind).gold[[*KEYS, "label"]].astype("str")


@pytest.fixture(scope="module")
def analysis(kind, answers, gold):
    return cmpa.fit(cmpa.load(answers, gold=gold, label_type=kind))


@pytest.fixture(scope="module")
def overruling(analysis, answers):
    """An answer that somebody gave, and that the fit did not choose."""
    both = answers.merge(analysis.labels[[*KEYS, "label"]], on=KEYS, suffixes=("", "_fitted"))
    return both.loc[both["label"] != both["label_fitted"], [*KEYS, "label"]].head(1)


def test_a_saved_table_is_read_as_it_was_written(kind, answers, tmp_path):
    answers.to_csv(tmp_path / "answers.csv", index=False)
    corpus = cmpa.load(tmp_path / "answers.csv", label_type=kind)
    assert corpus.kind.name == kind
    assert_frame_equal(corpus.judgments[list(answers)].astype("str"), answers)


@pytest.mark.parametrize("model", general_models())
def test_every_model_gives_the_shared_tables(analysis, model):
    fitted = cmpa.fit(analysis.corpus, model=model)
    labels, people = fitted.labels, fitted.annotators
    assert list(labels)[: len(LABELS)] == LABELS
    assert list(people)[: len(ANNOTATORS + FLAGS)] == ANNOTATORS + FLAGS
    assert labels["confidence"].between(0, 1).all()
    assert sorted(labels["review_rank"]) == list(range(1, len(labels) + 1))
    assert labels["annotations"].sum() == people["annotations"].sum() == fitted.receipt.kept
    assert people["reason"].str.len().all()
    assert fitted.summary()["warnings"] == [str(finding) for finding in fitted.findings]


def test_neither_gold_nor_the_order_of_rows_changes_a_fit(kind, answers, analysis):
    shuffled = cmpa.fit(cmpa.load(answers.sample(frac=1, random_state=0), label_type=kind))
    shown = [*KEYS, "label", "confidence"]
    assert_frame_equal(shuffled.labels[shown], analysis.labels[shown], atol=1e-6)


def test_the_labels_are_right_more_often_than_single_answers(answers, gold, analysis):
    def right(rows):
        both = rows.merge(gold.rename(columns={"label": "gold"}), on=KEYS)
        both["item"] = analysis.corpus.find_items(both)
        return analysis.scoring.credit(analysis.corpus, both).mean()

    assert right(analysis.labels[[*KEYS, "label"]]) > right(answers) + 0.05


def test_someone_who_always_gives_one_answer_is_flagged(kind, answers):
    lazy = answers.drop_duplicates(KEYS).assign(annotator="lazy", label=answers["label"].mode()[0])
    people = cmpa.fit(cmpa.load(pd.concat([answers, lazy]), label_type=kind)).annotators
    assert people.set_index("annotator").loc["lazy", "flag"] == "spammer"
    assert (people["flag"] == "spammer").mean() < 1 / 3


def test_a_control_is_taken_as_true(kind, answers, overruling):
    labels = cmpa.fit(cmpa.load(answers, controls=overruling, label_type=kind)).labels
    assert len(labels.merge(overruling)) == 1


def test_a_project_keeps_its_kind_and_a_verdict(kind, answers, overruling, tmp_path):
    answers.to_csv(tmp_path / "answers.csv", index=False)
    project = cmpa.Workspace(tmp_path / "ws").adopt(tmp_path / "answers.csv", label_type=kind)
    document, markable, label = overruling.iloc[0]
    project.journal.record(
        cmpa.Verdict(document=document, markable=markable, kind="choose", labels=[label])
    )
    (tmp_path / "answers.csv").unlink()
    curation = cmpa.Workspace(tmp_path / "ws").open(project.name).curation()
    assert curation.corpus.kind.name == kind
    assert curation.labels.merge(overruling)["source"].tolist() == ["person"]


def test_a_release_and_a_report_hold_the_labels(analysis, tmp_path):
    cmpa.export(analysis, tmp_path)
    released = pd.read_csv(tmp_path / "labels.csv", dtype="str", keep_default_na=False)
    assert released["label"].tolist() == analysis.labels["label"].tolist()
    assert analysis.corpus.digest in cmpa.report_html(cmpa.Curation(analysis))


def test_agreement_is_perfect_only_between_copies(kind, answers, analysis):
    one = answers.drop_duplicates(KEYS)
    copies = pd.concat([one.assign(annotator=name) for name in "abc"])
    assert cmpa.agreement(cmpa.load(copies, label_type=kind)).overall["alpha"] == pytest.approx(1)
    assert 0 < analysis.agreement.overall["alpha"] < 1
    assert type(cmpa.agreement(analysis.corpus)) is type(analysis.agreement)


def test_the_models_are_scored_against_gold(analysis, gold):
    evaluation = cmpa.evaluate(analysis.corpus)
    scores = pd.concat([evaluation.accuracy, evaluation.ratings])
    assert scores["model"].tolist() == list(general_models())
    assert (scores["markables"] == len(gold.merge(analysis.labels[KEYS]))).all()


def test_a_machine_that_knows_the_gold_beats_one_that_does_not(kind, answers, gold):
    lazy = gold.assign(annotator="lazy", label=answers["label"].mode()[0])
    machines = pd.concat([gold.assign(annotator="oracle"), lazy])
    found = cmpa.compare(cmpa.load(answers, machines=machines, label_type=kind)).machines
    assert found.set_index("machine")["passes"].to_dict() == {"oracle": True, "lazy": False}


def test_a_budget_is_spent(analysis):
    assert cmpa.plan_batch(analysis, 25)["more"].sum() == 25


def test_an_audit_of_every_label_gives_the_kinds_own_score(kind, answers, gold, tmp_path):
    answers.to_csv(tmp_path / "answers.csv", index=False)
    project = cmpa.Workspace(tmp_path / "ws").adopt(tmp_path / "answers.csv", label_type=kind)
    analysis = project.fit()
    sheet = project.draw_audit(len(analysis.labels))
    assert set(sheet["label"]) == {""} and "confidence" not in sheet
    sheet.drop(columns="label").merge(gold).to_csv(tmp_path / "sheet.csv", index=False)
    result = project.score_audit(tmp_path / "sheet.csv")
    both = analysis.labels.merge(gold.rename(columns={"label": "gold"}), on=KEYS)
    assert result.accuracy == pytest.approx(analysis.scoring.credit(analysis.corpus, both).mean())
    assert result.checked == len(both) and result.majority_accuracy > 0.5
    labels = project.curation().labels
    assert labels["label"].equals(analysis.labels["label"])
    assert not labels["confidence"].equals(analysis.labels["confidence"])
