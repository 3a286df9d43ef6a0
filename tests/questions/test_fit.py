"""Fitting, flagging and releasing several questions. All crowds here are simulated."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.api.questions import corpus_of
from tests.questions.crowds import corpus_from, raw_of, survey

EVERY = ("fluency", "abusive", "target", "topic")
ROWS = survey(120, 8, random={"p0": EVERY, "p1": ["topic"]})


@pytest.fixture(scope="module")
def analysis():
    return cmpa.fit(corpus_from(ROWS), model="mpa")


def labels_of(table, question):
    return table[table["question"] == question].set_index("markable")["label"]


def verdict(markable, question, label):
    return cmpa.Verdict(
        document="", markable=markable, kind="choose", labels=[label], question=question
    )


def test_each_question_has_the_labels_that_it_would_have_alone(analysis):
    own = ROWS[ROWS["question"] == "fluency"].drop(columns="question")
    alone = cmpa.fit(cmpa.load(own, label_type="rating"), model="mpa").labels
    pd.testing.assert_frame_equal(analysis.only("fluency").labels, alone)
    assert labels_of(analysis.labels, "fluency").tolist() == alone["label"].tolist()


def test_every_table_but_that_of_people_begins_with_the_question(analysis):
    for name, member in vars(cmpa.Analysis).items():
        if isinstance(member, property) and member.fget.__annotations__["return"] is pd.DataFrame:
            first = "annotator" if name == "annotators" else "question"
            assert getattr(analysis, name).columns[0] == first, name
    assert analysis.annotators["annotator"].tolist() == [f"p{n}" for n in range(8)]
    assert [it["question"] for it in analysis.summary()["questions"]] == list(analysis.parts)


def test_what_belongs_to_one_question_is_refused(analysis):
    with pytest.raises(cmpa.InputError, match="only"):
        analysis.estimate  # noqa: B018
    with pytest.raises(cmpa.InputError, match="no question 'tone'"):
        analysis.only("tone")


def test_a_follow_up_labels_only_the_items_whose_merged_label_leads_to_it(analysis):
    abusive = labels_of(analysis.labels, "abusive")
    assert {*labels_of(analysis.labels, "target").index} == {*abusive.index[abusive == "yes"]}
    assert labels_of(ROWS, "target").index.nunique() > (abusive == "yes").sum()


def test_spam_on_all_questions_is_told_from_spam_on_one(analysis):
    people = analysis.annotators.set_index("annotator")
    assert people["flag"].tolist() == ["spammer", "watch", *["ok"] * 6]
    assert people.loc["p1", ["kind", "flagged_on"]].tolist() == ["some_questions", "topic"]
    assert re.search("on “topic”; does well on .*“fluency”", people.loc["p1", "reason"])
    for part in analysis.parts.values():
        assert part.annotators["reason"].tolist() == people["reason"].tolist()


def test_records_too_short_alone_show_a_spammer_together():
    rng, rows = np.random.default_rng(0), []
    for question, item in np.ndindex(6, 12):
        for person in range(8):
            label = rng.integers(2) if person == 0 else item % 2
            rows.append((f"s{item}", f"p{person}", f"q{question}", f"c{label}"))
    corpus = corpus_from(pd.DataFrame(rows, columns=ROWS.columns))
    alone = [cmpa.fit(part, model="mpa").annotators["flag"][0] for part in corpus.parts.values()]
    assert "spammer" not in alone
    assert cmpa.fit(corpus, model="mpa").annotators["flag"].tolist() == ["spammer", *["ok"] * 7]


def test_the_badly_worded_question_stands_out(analysis):
    muddled = corpus_from(survey(random={f"p{n}": ["topic"] for n in range(6)}))
    found = cmpa.agreement(muddled)
    assert found.questions.query("stands_out")["question"].tolist() == ["topic"]
    assert found.finding.code == "question_stands_out"
    assert cmpa.agreement(corpus_from(survey())).finding.code == "agreement"
    assert analysis.agreement.questions.equals(cmpa.agreement(analysis.corpus).questions)


def test_a_verdict_on_the_earlier_question_rules_a_follow_up_in_or_out(analysis):
    abusive = labels_of(analysis.labels, "abusive")
    closed, opened, never = abusive.index[abusive == "yes"][0], *abusive.index[abusive == "no"][:2]
    verdicts = [verdict(closed, "abusive", "no"), verdict(opened, "abusive", "yes")]
    verdicts += [verdict(opened, "target", "bot"), verdict(never, "target", "bot")]
    labels = cmpa.Curation(analysis, verdicts).labels
    targets = labels_of(labels, "target")
    assert (closed in targets, targets[opened], never in targets) == (False, "bot", False)
    assert labels_of(labels, "topic").equals(labels_of(analysis.labels, "topic"))


def test_a_release_has_all_questions(analysis, tmp_path):
    curation = cmpa.Curation(analysis, [verdict("s3", "topic", "a")])
    cmpa.export(curation, tmp_path)
    shown = ["question", "markable", "label", "source"]
    expected = curation.labels[shown].to_dict("records")
    assert pd.read_csv(tmp_path / "labels.csv", dtype=str)[shown].to_dict("records") == expected
    lines = map(json.loads, (tmp_path / "labels.jsonl").read_text().splitlines())
    assert [{name: line[name] for name in shown} for line in lines] == expected
    assert pd.read_csv(tmp_path / "verdicts.csv")["question"].tolist() == ["topic"]
    record = json.loads((tmp_path / "release.json").read_text())
    assert sum(each["labels"] for each in record["questions"]) == record["labels"] == len(expected)


def test_the_dataset_has_a_row_an_item(analysis, tmp_path):
    cmpa.export(analysis, tmp_path)
    rows = pd.read_parquet(tmp_path / "dataset.parquet").set_index("markable")
    assert len(rows) == 120
    for name in EVERY:
        assert (
            rows[f"{name}_label"].dropna().to_dict() == labels_of(analysis.labels, name).to_dict()
        )
    assert rows["target_soft_label"].isna().equals(rows["target_label"].isna())


def test_the_report_has_each_question_under_ids_of_its_own(analysis):
    page = cmpa.report_html(cmpa.Curation(analysis))
    body = page[: page.index("<script>")]
    ids = re.findall(r' id="([^"]+)"', body)
    assert len(ids) == len({*ids})
    assert {*re.findall(r'href="#([^"]+)"', body)} <= {*ids}
    figures = json.loads(re.search(r"const figures = (.*);", page)[1])
    assert {*re.findall(r'data-figure="([^"]+)"', body)} == {*figures}
    assert all(f"<h1>{name}</h1>" in body for name in EVERY)


def test_a_batch_asks_for_an_item_once(analysis):
    plan = cmpa.plan_batch(analysis, 30)
    assert plan["more"].sum() == 30
    assert plan["item"].is_unique
    assert plan["confidence"].mean() < analysis.labels["confidence"].mean()


def test_gold_controls_and_machines_go_by_question():
    own = ROWS.assign(source="x.csv")
    topic, abusive = (
        own.query(f"annotator == 'p5' and question == '{q}'") for q in ("topic", "abusive")
    )
    machines = pd.concat([topic, abusive]).assign(machine="robot")
    raw = replace(raw_of(ROWS), gold=topic, controls=abusive.head(5), machines=machines)
    evaluation = cmpa.evaluate(corpus_of(raw))
    assert {*evaluation.accuracy["question"]} == {"topic"}
    assert evaluation.only("abusive").analyses["mpa"].summary()["controls"] == 5
    assert cmpa.compare(corpus_of(raw)).machines["question"].tolist() == ["abusive", "topic"]


def test_a_clearing_lapses_by_the_work_on_all_questions(analysis):
    given = int((analysis.corpus.judgments["annotator"] == "p1").sum())
    for seen, stands in ((given, True), (given // 2, False)):
        curation = cmpa.Curation(
            analysis, rulings={"p1": cmpa.Ruling("p1", "clear", judgments=seen)}
        )
        assert {"p1" in each.rulings for each in (curation, *curation.parts.values())} == {stands}
