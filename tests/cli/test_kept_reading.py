"""A project goes on reading its files as it began to. All data is made up."""

from pathlib import Path

from cmpa_core import Workspace


def test_a_project_keeps_its_marks_and_knows_a_later_file_for_one_persons(cmpa):
    def write(who, header, labels):
        rows = "".join(f"Text {place},{label},{place}\n" for place, label in enumerate(labels))
        Path(f"{who}.csv").write_text(f"text,{header},size\n{rows}")

    write("ann", "mood", "xyx?")
    write("bob", "mood", "xyyx")
    write("cy", "mood", "?xxx")
    assert cmpa("update ann.csv bob.csv --create --project team --missing ?").code == 0
    assert cmpa("update cy.csv --project team").code == 0
    project = Workspace().open("team")
    for path in (project.folder / "cache").iterdir():
        path.unlink()
    judgments = project.corpus().judgments
    assert judgments["annotator"].value_counts().to_dict() == {"bob": 4, "ann": 3, "cy": 3}
    assert judgments["markable"].nunique() == 4


def test_a_project_that_took_in_gold_in_other_codes_still_opens(cmpa, monkeypatch):
    Path("key.csv").write_text("item,label\n000,a\n001,b\n")
    line = "update crowd.csv --create --project old --gold key.csv"
    assert "shares no label" in cmpa(line).err
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(
            "cmpa_core.project.importing.refuse_foreign_gold", lambda *_, **__: None
        )
        assert cmpa(line).code == 0
    project = Workspace().open("old")
    for path in (project.folder / "cache").iterdir():
        path.unlink()
    assert len(project.corpus().gold) == 2
