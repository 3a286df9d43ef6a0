import pandas as pd
import pytest

import cmpa_core as cmpa

CLASSES = ["Simulation", "Corpus", "Evaluation", "Analysis", "Curation", "Changes"]


@pytest.fixture(scope="module")
def public_objects(tmp_path_factory):
    simulation = cmpa.simulate(markables=80, annotators=8)
    evaluation = cmpa.evaluate(simulation.corpus)
    analysis = evaluation.analyses["community"]
    first = analysis.labels.iloc[0]
    verdicts = [
        cmpa.Verdict(document=first["document"], markable=markable, kind="choose", labels=["NR"])
        for markable in (first["markable"], "gone")
    ]
    folder = tmp_path_factory.mktemp("copies")
    rows = simulation.corpus.judgments.query("mode == 'annotation'")
    rows = rows[["document", "markable", "annotator", "label"]]
    rows.head(300).to_csv(folder / "first.csv", index=False)
    rows.to_csv(folder / "all.csv", index=False)
    project = cmpa.Workspace(folder / "projects").create("p", folder / "first.csv")
    project.fit()
    changes = project.update(folder / "all.csv")
    curation = cmpa.Curation(analysis, verdicts)
    every = (simulation, simulation.corpus, evaluation, analysis, curation, changes)
    return {
        name: next(each for each in every if isinstance(each, getattr(cmpa, name)))
        for name in CLASSES
    }


def spoil(table):
    if len(table):
        table.iloc[0, 0] = table.iloc[-1, 0]
    table["mine"] = 1


@pytest.mark.parametrize("kind", CLASSES)
def test_changing_any_public_table_changes_only_a_copy(public_objects, kind):
    owner = public_objects[kind]
    public = [name for name in dir(owner) if not name.startswith("_")]
    names = [name for name in public if isinstance(getattr(owner, name), pd.DataFrame)]
    assert names
    for name in names:
        before = getattr(owner, name).copy()
        spoil(getattr(owner, name))
        pd.testing.assert_frame_equal(getattr(owner, name), before, obj=name)


def test_changing_a_study_changes_only_a_copy(public_objects):
    evaluation = public_objects["Evaluation"]
    spoil(evaluation.study("seeds"))
    assert "mine" not in evaluation.study("seeds")
