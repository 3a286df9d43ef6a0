"""A project keeps its reading, gold, texts and controls. `crowd` is simulated."""

import shutil

import pytest

from cmpa_core import InputError, Settings, Verdict, export, load

QUICK = Settings(model="majority")
KINDS = ("gold", "texts", "controls")


@pytest.fixture
def crowd(crowd):
    return crowd.sort_values("markable", ignore_index=True)


@pytest.fixture
def files(crowd, save):
    answers = crowd[["markable", "label"]].drop_duplicates("markable")
    texts = answers[["markable"]].assign(text="About " + answers["markable"])
    tables = {"gold": answers, "texts": texts, "controls": answers[:5]}
    return {kind: save(table, f"{kind}.csv") for kind, table in tables.items()}


def held(project):
    """How many markables have each, by the cache and by the stored rows alike."""
    digest = project.corpus().digest
    shutil.rmtree(project.folder / "cache")
    corpus = type(project)(project.folder).corpus()
    assert corpus.digest == digest
    counts = len(corpus.gold), (corpus.markables["text"] != "").sum(), len(corpus.controls)
    return dict(zip(KINDS, counts, strict=True))


WHOLE = {"gold": 60, "texts": 60, "controls": 5}


def test_rte_with_texts_and_then_with_gold_has_both(workspace, shared_data):
    rte = shared_data / "crowd" / "rte"
    workspace.adopt(rte / "labels.csv", texts=rte / "text.csv")
    project = workspace.adopt(rte / "labels.csv", gold=rte / "gold.csv")
    assert held(project) == {"gold": 800, "texts": 800, "controls": 0}
    assert project.imports()[-1].action == "gold added"


def test_reopening_without_options_keeps_them_all(workspace, crowd, save, files):
    crowd = crowd.assign(Nick="n" + crowd["annotator"])
    project = workspace.adopt(save(crowd[:-1]), columns={"annotator": "Nick"}, **files)
    stamp = project.stamp
    assert workspace.adopt(save(crowd[:-1])).stamp == stamp
    for newer in (save(crowd), save(crowd[1:], "elsewhere.csv")):
        workspace.adopt(newer, name="crowd")
        assert held(project) == WHOLE
        assert set(project.corpus().judgments["annotator"]) == set(crowd["Nick"])


@pytest.mark.parametrize("later", [None, slice(None), slice(200, None)], ids=str)
def test_each_is_attached_and_detached_without_the_judgments(later, workspace, crowd, save, files):
    first = save(crowd[:200] if later else crowd)
    project = workspace.create("pets", first, gold=files["gold"])
    if later:
        project.update(save(crowd[later], "later.csv"), settings=QUICK)
    first.rename(away := first.with_name("away"))
    project.attach(texts=files["texts"], controls=files["controls"])
    assert held(project) == WHOLE
    for kind in KINDS:
        project.detach(kind)
        assert held(project) == WHOLE | {kind: 0}
        assert project.undo_import().action == f"{kind} removed"
    project.detach("gold")
    stamp = project.stamp
    project.detach("gold")
    project.attach(texts=files["texts"])
    assert workspace.find(save(crowd[:3])).name == "pets"
    assert workspace.adopt(away.replace(first)).stamp == stamp
    assert len(project.corpus().judgments) == len(crowd)
    assert held(workspace.adopt(first, gold=files["gold"])) == WHOLE


def test_a_file_that_cannot_be_attached_changes_nothing(project, crowd, save):
    stamp = project.stamp
    with pytest.raises(InputError, match="share no label"):
        project.attach(controls=save(crowd[["markable"]][:1].assign(label="?"), "bad.csv"))
    assert (project.stamp, project.attachments()) == (stamp, {})


def test_a_replacement_is_described_first_and_can_be_stopped(workspace, crowd, save, files):
    project = workspace.create("pets", save(crowd), **files)
    gone = crowd["markable"].iloc[-1]
    for markable in (gone, "textless"):  # the first stays an item, since it has a text
        project.journal.record(Verdict(document="", markable=markable, kind="problem"))
    rest, stamp = crowd[crowd["markable"] != gone], project.stamp

    questions = []
    with pytest.raises(InputError, match="has not been changed"):
        workspace.adopt(save(rest[::-1], "rest.csv"), name="pets", confirm=questions.append)
    (asked,) = questions
    assert (asked.before, asked.after) == (len(crowd), len(rest))
    assert (asked.dropped, asked.orphaned) == (len(crowd) - len(rest), 1)
    assert (set(asked.kept), asked.lost, project.stamp) == (set(KINDS), {}, stamp)


def test_files_in_other_columns_replace_the_corpus_without_the_old_options(workspace, crowd, save):
    own = save(crowd.rename(columns={"annotator": "Who"}))
    project, asked = workspace.create("pets", own, columns={"annotator": "Who"}), []
    other = save(crowd[1:], "other.csv")
    workspace.adopt(other, name="pets", confirm=lambda each: not asked.append(each))
    assert project.corpus().digest == load(other).digest
    assert set(asked[0].lost) == {"columns"}
    assert [each.code for each in asked[0].findings] == ["judgments_dropped", "files_dropped"]


def test_the_gold_of_rte_does_not_score_dog(workspace, shared_data):
    rte, dog = (shared_data / "crowd" / name for name in ("rte", "dog"))
    project = workspace.create("p", rte / "labels.csv", gold=rte / "gold.csv")
    assert workspace.adopt(dog / "labels.csv", name="p").corpus().gold.empty
    assert len(project.corpus().gold) == 800


def test_gold_is_not_passed_on_to_files_that_may_be_of_another_task(workspace, crowd, save, files):
    project = workspace.create("pets", save(crowd), gold=files["gold"])
    strangers = crowd.assign(markable="x" + crowd["markable"], annotator="x" + crowd["annotator"])
    assert workspace.adopt(save(strangers, "strangers.csv"), name="pets").name == "pets"
    assert project.attachments() == {}


def test_a_new_class_in_the_same_task_leaves_the_gold(workspace, crowd, save, files):
    project = workspace.create("pets", save(crowd), **files)
    crowd.loc[0, "label"] = "unsure"
    workspace.adopt(save(crowd, "elsewhere.csv"), name="pets")
    assert held(project) == WHOLE


def test_the_library_does_not_export_over_an_original(workspace, crowd, save):
    raw = save(crowd, "raw/labels.csv")
    curation, content = workspace.create("pets", raw).curation(QUICK), raw.read_bytes()
    with pytest.raises(InputError, match="would overwrite this input"):
        export(curation, raw.parent)
    assert raw.read_bytes() == content


def test_a_project_is_renamed_deleted_and_restored_whole(project, workspace, crowd, save):
    project.journal.record(Verdict(document="", markable="m1", kind="problem"))
    workspace.rename("pets", "cats")
    with pytest.raises(InputError, match="renamed or deleted"):
        project.detach("gold")
    with pytest.raises(InputError, match="renamed or deleted"):
        project.journal.verdicts()
    assert [path.name for path in workspace.folder.iterdir()] == ["cats"]
    assert workspace.find(save(crowd[:9])).name == "cats"
    workspace.delete("cats")
    assert (workspace.projects(), workspace.find(save(crowd))) == ([], None)
    workspace.create("cats", save(crowd[:9]))
    workspace.delete("cats")
    assert [each.judgments for each in workspace.deleted()] == [9, len(crowd)]
    workspace.restore("cats")
    with pytest.raises(InputError, match="is taken"):
        workspace.restore("cats")
    workspace.restore("cats", "dogs")
    for name in ("cats", "../out"):
        with pytest.raises(InputError, match="name"):
            workspace.rename("dogs", name)
    assert {each.name: each.verdicts for each in workspace.projects()} == {"cats": 0, "dogs": 1}
    assert workspace.deleted() == []


def test_a_damaged_project_can_be_deleted(project, workspace):
    (project.folder / "project.sqlite").write_text("broken")
    workspace.delete("pets")
    assert "damaged" in workspace.deleted()[0].problem
