"""A project as schema version 1 wrote it, of a simulated crowd. Never write the zip again.

It took in a folder with gold and a named column, then a cumulative export, then a day's.
"""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def frozen(workspace):
    shutil.unpack_archive(Path(__file__).with_name("version-1.zip"), workspace.folder)
    return workspace.open("simulated")


def test_its_corpus_is_read_from_its_sources(frozen, workspace):
    corpus, (listing,) = frozen.corpus(), workspace.projects()
    assert corpus.judgments["label"].value_counts().to_dict() == {"class-1": 26, "class-2": 25}
    assert corpus.receipt.reasons == {"already in an earlier export": 4}
    assert len(corpus.gold) == 12
    assert (listing.markables, listing.annotators, listing.judgments) == (12, 6, 51)


def test_its_verdicts_and_rulings_are_whole(frozen):
    journal, curation = frozen.journal, frozen.curation()
    assert [(each.markable, each.kind, each.labels, each.note) for each in journal.verdicts()] == [
        ("m1", "accept", ("class-1",), "clear – ñ"),
        ("m2", "ambiguous", ("class-2", "class-1"), ""),
        ("gone", "problem", (), ""),
    ]
    assert [entry.undone for entry in journal.history()] == [False, True, False, False]
    assert curation.orphans["markable"].tolist() == ["gone"]
    cleared = journal.rulings()["player-001"]
    assert (cleared.kind, cleared.reviewer, cleared.judgments) == ("clear", "second", 100)
    assert curation.analysis.settings.exclude == ("player-005",)


@pytest.mark.parametrize("strictness", ["lenient", "normal", "strict"])
def test_its_earlier_fit_and_its_names_are_known(strictness, frozen):
    changes = frozen.changes(strictness=strictness).summary()
    assert (changes["new_judgments"], changes["new_markables"]) == (19, 4)
    assert [row["annotator"] for row in changes["new_annotators"]] == ["newcomer"]
    assert "The crowd" in [row["name"] for row in changes["communities"]]
    (warning,) = changes["warnings"]  # of the fit to twelve items, and none of the comparison
    assert warning.startswith("The annotators overlap too little")


def test_it_takes_a_newer_export_in_its_old_columns(frozen, tmp_path):
    (tmp_path / "day4.csv").write_text("markable,Who,label,time\nm1,late,class-1,2024-04-01\n")
    changes = frozen.update(tmp_path / "day4.csv")
    assert (changes.new_judgments, list(changes.new_annotators["annotator"])) == (1, ["late"])


def test_one_with_texts_opens_whole_and_does_not_learn(workspace):
    """A second frozen project, which the first release wrote. Its corpus had this digest there."""
    shutil.unpack_archive(Path(__file__).with_name("version-1-texts.zip"), workspace.folder)
    project = workspace.open("with texts")
    corpus, curation = project.corpus(), project.curation()
    assert corpus.digest == "d0544e2664538057006cf94ffce962a5a1a6eb89f3b68db95a2dee3b4b4a6ba7"
    assert (corpus.markables["text"][0], len(corpus.gold_labels)) == ("Text of m1", 30)
    assert curation.verdict_on(0).labels == ("class-3",)
    assert curation.rulings["player-006"].kind == "exempt"
    assert "Regulars" in set(curation.analysis.communities["name"])
    assert project.changes().new_judgments == 20
    assert curation.analysis.summary()["controls"] == 0
