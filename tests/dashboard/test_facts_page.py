"""Facts about annotators on the pages, and their absence in public. The crowd is simulated."""

import os

import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.corpus.pseudonyms import pseudonymised
from cmpa_core.exports.report import report_html
from cmpa_core.launch import Launch

SECRETS = ("creed", "Zoroastrian", "Pastafarian", "absent-person", "undisclosed")


@pytest.fixture
def files(tmp_path):
    judgments = cmpa.simulate(markables=120, annotators=8, classes=2).corpus.judgments
    judgments[["markable", "annotator", "label"]].to_csv(tmp_path / "labels.csv", index=False)
    people = [*judgments["annotator"].cat.categories, "absent-person"]
    facts = {"creed": [*SECRETS[1:3] * 4, ""], "age": ["undisclosed", *range(30, 38)]}
    pd.DataFrame({"annotator": people, **facts}).to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "labels.csv", tmp_path / "people.csv"


def shown_on(app):
    text = "".join(str(getattr(node, "proto", "")) for node in app._tree)
    return text + "".join(frame.value.to_csv() for frame in app.dataframe)


def test_the_panel_shows_only_where_there_are_facts(open_page, files):
    labels, people = files
    assert "Zoroastrian" in shown_on(
        open_page("communities", cmpa.load(labels, annotators=people), tab="Facts")
    )
    assert "choose_fact" not in shown_on(open_page("communities", cmpa.load(labels), tab="Facts"))


@pytest.mark.parametrize("page", ["communities", "data", "annotators"])
def test_a_public_page_has_no_fact(open_page, files, monkeypatch, tmp_path, page):
    project = cmpa.Workspace(tmp_path / "projects").adopt(files[0], annotators=files[1])
    launch = Launch(tmp_path / "projects", project.name, demo=True)
    monkeypatch.setattr(os, "environ", os.environ | launch.to_environment())
    shown = shown_on(open_page(page))
    assert "pseudonyms" in shown
    assert [word for word in SECRETS if word in shown] == []


def test_nothing_that_a_visitor_can_take_has_a_fact_or_a_total_of_one(files, tmp_path):
    def taken(corpus, folder):
        analysis = cmpa.fit(corpus)
        cmpa.export(analysis, folder)
        written = "".join(
            pd.read_parquet(file).to_csv() if file.suffix == ".parquet" else file.read_text()
            for file in folder.rglob("*.*")
        )
        text = written + report_html(cmpa.Curation(analysis))
        return [word for word in SECRETS if word in text], len(analysis.fact_agreement)

    corpus = cmpa.load(files[0], annotators=files[1])
    words, groups = taken(corpus, tmp_path / "private")
    assert words == list(SECRETS)
    assert groups
    assert taken(pseudonymised(corpus), tmp_path / "public") == ([], 0)
    assert pseudonymised(corpus).facts.empty
