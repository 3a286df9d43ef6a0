"""A project keeps its facts about annotators, who are made up."""

import shutil

import cmpa_core as cmpa


def test_facts_outlast_updates_until_they_are_removed(tmp_path):
    files = {
        "day1": "item,annotator,label\nq,ann,yes\nq,bob,no\n",
        "day2": "item,annotator,label\nq,eve,yes\nr,ann,no\n",
        "people": "annotator,team\nann,red\nbob,red\neve,red\n",
    }
    day1, day2, people = paths = [tmp_path / f"{name}.csv" for name in files]
    for path, text in zip(paths, files.values(), strict=True):
        path.write_text(text)
    workspace = cmpa.Workspace(tmp_path / "projects")
    project = workspace.adopt(day1, name="p")
    project.attach(annotators=people)
    project.attach(annotators=people)
    assert len(project.imports()) == 2
    people.unlink()
    assert list(workspace.adopt(day1, name="p").corpus().facts.index) == ["ann", "bob"]

    project.update(day2)
    everyone = {"team": dict.fromkeys(["ann", "bob", "eve"], "red")}
    assert workspace.open("p").corpus().facts.to_dict() == everyone
    shutil.rmtree(project.folder / "cache")
    assert workspace.open("p").corpus().facts.to_dict() == everyone

    project.detach("annotators")
    assert project.corpus().facts.empty
    project.undo_import()
    assert project.corpus().facts.to_dict() == everyone
