import shutil

import pytest

from cmpa_core import InputError, Workspace, fit, load
from cmpa_core.readers import Upload
from tests.corpus.findings import codes, said
from tests.kinds.anaphora.formats.teams import (
    CAREFUL,
    CAREFUL_LABELS,
    FOX,
    HASTY,
    HASTY_LABELS,
    HEN,
    SLEEPER,
    conll,
    folder_of,
    labels_of,
)
from tests.kinds.anaphora.formats.test_masxml import STANDOFF

WORK = [("fox", "ann", CAREFUL, FOX), ("fox", "j.b", HASTY, FOX), ("hen", "ann", SLEEPER, HEN)]
EXPORT = {
    "exportedproject.json": '{"name": "Tales"}',
    "source/fox.txt": conll(HASTY),
    "log/event.log": '{"user": "ann", "task": 1, "label": "x"}',
    "annotation_ser/fox.txt/ann.ser": "\0",
    "annotation/fox.txt/INITIAL_CAS.conll": conll(HASTY, name="INITIAL_CAS"),
    "annotation/fox.txt/ann.conll": conll(CAREFUL, name="ann"),
    "annotation/fox.txt/bob.conll": conll(HASTY, name="bob"),
    "curation/fox.txt/CURATION_USER.conll": conll(CAREFUL, name="CURATION_USER"),
}


@pytest.mark.parametrize(
    ("path", "inner"),
    [
        ("annotation/{document}/{person}.conll", "{document}"),
        ("annotation/{document}/{person}.conll", "{person}"),
        ("{document}/{person}.conll", "{person}"),
        ("{document}/{person}.conll", "doc"),
        ("{person}/{document}.conll", "{document}"),
        ("{person}/{document}.conll", ""),
        ("annotation/{person}/{document}.v4_gold_conll", "{document}"),
        ("{document}_{person}.conll", "{document}"),
        ("{person}-{document}.txt", "{document}"),
        ("{person}.conll", "{document}"),
        ("{person}/output.conll", "{document}"),
    ],
)
def test_each_layout_tells_who_marked_what(path, inner, tmp_path):
    files = {}
    for document, person, chains, text in WORK:
        name, id = (each.format(document=document, person=person) for each in (path, inner))
        written = conll(chains, text, "ID").replace("(ID)", f"({id})")
        files[name] = files.get(name, "") + written
    judgments = load(folder_of(tmp_path, files)).judgments
    pairs = judgments[["document", "annotator"]].drop_duplicates().to_numpy().tolist()
    assert sorted(pairs) == [["fox", "ann"], ["fox", "j.b"], ["hen", "ann"]]
    assert labels_of(judgments, annotator="j.b") == HASTY_LABELS


def test_two_names_for_one_text_are_one_document(tmp_path):
    files = {"ann.conll": conll(CAREFUL), "bob.conll": conll(HASTY, name="tale")}
    corpus = load(folder_of(tmp_path, files))
    assert corpus.documents["document"].tolist() == ["fox"]
    assert "'tale' with 'fox'" in said(corpus, "documents_joined")


def test_a_copy_counts_once_and_another_version_is_refused():
    first = Upload("ann.conll", conll(CAREFUL).encode())
    assert len(load(first, first).judgments) == 5
    with pytest.raises(InputError, match="'ann' has marked the document 'fox' differently"):
        load(first, Upload("ann.conll", conll(HASTY).encode()))


@pytest.mark.parametrize("zipped", [False, True])
def test_an_inception_export_gives_its_people_and_its_curation_as_gold(zipped, tmp_path):
    given = folder_of(tmp_path / "export", EXPORT)
    corpus = load(shutil.make_archive(given, "zip", given) if zipped else given)
    assert corpus.documents["document"].tolist() == ["fox.txt"]
    assert corpus.judgments["annotator"].value_counts().to_dict() == {"ann": 5, "bob": 4}
    assert labels_of(corpus.gold) == CAREFUL_LABELS
    assert corpus.gold["chain"].tolist() == ["0", "1", "0", "1", "2"]
    assert "files_skipped" not in codes(corpus)


def test_an_export_without_a_secondary_format_says_how_to_get_one(tmp_path):
    files = {name: text for name, text in EXPORT.items() if not name.endswith(".conll")}
    with pytest.raises(InputError, match="CoNLL 2012 as the secondary format"):
        load(folder_of(tmp_path, files))


@pytest.mark.parametrize("work", ["The fox ran", '{"%TYPES": [', "<xmi:XMI/>", "# text = The fox"])
def test_an_export_in_another_format_says_so_whatever_its_log_holds(work, tmp_path):
    files = {name: text for name, text in EXPORT.items() if not name.endswith(".conll")}
    files |= {"annotation/fox.txt/ann.any": work, "event.log": '{"user": "ann", "id": 1}'}
    with pytest.raises(InputError, match="CoNLL 2012 as the secondary format"):
        load(folder_of(tmp_path, files))


def test_gold_that_is_given_overrides_the_curation(tmp_path):
    chains = [[(0, 1), (8, 8), (10, 10)], [(3, 3), (5, 5)]]
    key = Upload("key.conll", conll(chains, name="any name").encode())
    gold = load(folder_of(tmp_path, EXPORT), gold=key).gold
    assert gold["label"].tolist() == ["DN", "DN", "DO(m4)", "DO(m1_2)", "DO(m9)"]


@pytest.mark.parametrize("name", ["gold.conll", "gold/fox.conll", "CURATION_USER.conll"])
def test_gold_is_no_annotator_and_leaves_the_fit_alone(name, tmp_path):
    folder_of(tmp_path, {"ann.conll": conll(HASTY), "bob.conll": conll(HASTY)})
    without = fit(load(tmp_path)).labels
    corpus = load(folder_of(tmp_path, {name: conll(CAREFUL)}))
    assert labels_of(corpus.gold) == CAREFUL_LABELS
    assert said(corpus, "gold_unmarked").endswith(": 1.")
    shown = ["markable", "label", "probability"]
    assert fit(corpus).labels[shown].equals(without[shown])


def test_gold_chains_fit_mas_xml_by_their_spans():
    key = conll([[(0, 1), (4, 4)]], "A fox met Tom They ran")
    corpus = load(Upload("fox.xml", STANDOFF.encode()), gold=Upload("key.conll", key.encode()))
    assert labels_of(corpus.gold) == {"am1": "DN", "am3": "DO(am1)"}
    assert corpus.gold["chain"].tolist() == ["0", "0"]


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (conll(CAREFUL, FOX.replace("met", "saw")), r"token 3 on.*\[saw\].*\[met\]"),
        (conll(SLEEPER, HEN, "hen"), "None of its documents"),
        (conll(CAREFUL)[:90], "closes no|no end|not a mark"),
    ],
)
def test_gold_that_does_not_fit_is_never_skipped(key, cause, tmp_path):
    folder_of(tmp_path, {"ann.conll": conll(CAREFUL), "bob.conll": conll(HASTY)})
    with pytest.raises(InputError, match=cause):
        load(tmp_path, gold=Upload("key.conll", key.encode()), skip_broken=True)


def test_a_project_reopens_chains_without_its_cache_or_the_originals(tmp_path):
    given = folder_of(
        tmp_path / "export", EXPORT | {"annotation/fox.txt/cy.conll": "#begin document"}
    )
    key = Upload("key.conll", conll(HASTY).encode())
    expected = load(given, gold=key, skip_broken=True)
    workspace = Workspace(tmp_path / "projects")
    project = workspace.create("tales", given, gold=key, skip_broken=True)
    shutil.rmtree(given)
    shutil.rmtree(project.folder / "cache")
    assert workspace.open("tales").corpus().digest == expected.digest


def test_the_ezcoref_crowd_loads_whole(shared_data, tmp_path):
    folder = shared_data / "ezcoref-litbank"
    corpus = load(folder)
    judgments = corpus.judgments
    assert (len(corpus.documents), len(corpus.markables)) == (30, 1_494)
    assert (judgments["annotator"].nunique(), len(judgments)) == (20, 7_470)
    assert (corpus.receipt.notes, corpus.receipt.reasons) == ((), {})
    assert load(shutil.make_archive(tmp_path / "export", "zip", folder)).digest == corpus.digest
