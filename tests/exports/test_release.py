import csv
import io
import json
import logging
import subprocess
import sys
import zipfile
from dataclasses import replace

import pandas as pd
import pytest
import udapi

from cmpa_core import Curation, InputError, Verdict, export, fit, load
from cmpa_core.demo import load_demo
from cmpa_core.exports.formats import FORMATS
from cmpa_core.exports.release import release_zip
from cmpa_core.kinds.anaphora.chains import chains_of
from cmpa_core.kinds.anaphora.formats.chainfiles import parse
from tests.analysis.corpora import corpus_of
from tests.analysis.stories import story
from tests.kinds.anaphora.formats.test_chain_writing import sets

CHAIN_FORMATS = [name for name, each in FORMATS.items() if each.family.title == "Chains"]


def verdict(markable, kind, *labels, document="story", **more):
    return Verdict(document=document, markable=markable, kind=kind, labels=labels, **more)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)) if path.suffix == ".csv" else list(map(json.loads, file))


@pytest.fixture(scope="module")
def curation():
    answers = ["DN", "DN", "DO(m0)", ["DO(m0)"] * 3 + ["DN"], "DO(m0 m1)", "NR", "DN"]
    verdicts = [
        verdict("m1", "choose", "NR"),
        verdict("m1", "accept", "DN"),
        verdict("m2", "ambiguous", "DO(m1)", "DO(m0)", note="=1+1", reviewer="Kim"),
        verdict("m6", "problem"),
        verdict("gone", "choose", "DN"),
    ]
    return Curation(fit(story(answers), model="majority"), verdicts)


@pytest.fixture(scope="module", params=["real", "demo"])
def whole(request):
    """A corpus of real size, with three verdicts."""
    real = request.param == "real"
    analysis = request.getfixturevalue("real_analysis") if real else fit(load_demo(), model="mpa")
    links = analysis.labels.query("`class` == 'DO'").head(3).itertuples()
    return Curation(
        analysis, [verdict(each.markable, "choose", "DN", document=each.document) for each in links]
    )


def spans_by_chain(curation):
    markables = curation.corpus.markables.assign(chain=chains_of(curation).chain).query(
        "chain >= 0"
    )
    return {
        number: (chain["document"].iloc[0], list(zip(chain["start"], chain["end"], strict=True)))
        for number, chain in markables.groupby("chain")
    }


@pytest.mark.parametrize("name", CHAIN_FORMATS)
def test_each_chain_format_reads_back_as_the_same_chains(whole, name):
    documents = parse(FORMATS[name].render(whole).content.decode())
    chains = spans_by_chain(whole)
    read = [(each.name, spans) for each in documents for spans in each.entities().values()]
    assert sorted(read) == sorted(chains.values())
    assert [each.tokens for each in documents] == whole.corpus.documents["tokens"].tolist()
    if name != "conll-2012":
        marked = {
            (each.name, m.markable)
            for each in documents
            for m in each.mentions
            if m.source == "person"
        }
        assert marked == {(each.document, each.markable) for each in whole.verdicts}
    if name in ("conll-ua", "corefud"):
        built = chains_of(whole)
        expected = {
            (chains[plural][0], chains[plural][1][0]): {chains[each][1][0] for each in members}
            for plural, members in built.sets.groupby(built.chain[built.sets["item"]])["member"]
            if members.nunique() > 1
        }
        assert expected
        assert expected == {
            (each.name, at): of for each in documents for at, of in sets(each).items()
        }


def test_corefud_passes_the_official_validator(whole, tmp_path):
    (tmp_path / "chains.conllu").write_bytes(FORMATS["corefud"].render(whole).content)
    command = [sys.executable, "-m", "udtools.cli", "--lang=ud", "--level=2", "--coref"]
    run = subprocess.run(
        [*command, tmp_path / "chains.conllu"], capture_output=True, text=True, check=False
    )
    assert (run.returncode, run.stderr.strip()) == (0, "*** PASSED ***")


def test_udapi_finds_the_same_chains(whole, caplog):
    document = udapi.Document()
    with caplog.at_level(logging.WARNING):
        document.from_conllu_string(FORMATS["corefud"].render(whole).content.decode())
        read = [
            [[word.form for word in each.words] for each in sorted(entity.mentions)]
            for entity in document.coref_entities
        ]
    tokens = whole.corpus.documents.set_index("document")["tokens"]
    chains = spans_by_chain(whole).values()
    assert sorted(read) == sorted(
        [tokens[name][a : b + 1] for a, b in spans] for name, spans in chains
    )
    assert not caplog.records


def test_labels_say_who_gave_them(curation, tmp_path):
    export(curation, tmp_path)
    shown = ["label", "source", "verdict", "other_readings", "chain"]
    assert [[row[key] for key in shown] for row in rows(tmp_path / "labels.jsonl")] == [
        ["DN", "model", "", [], "m0"],
        ["DN", "person", "accept", [], "m1"],
        ["DO(m1)", "person", "ambiguous", ["DO(m0)"], "m1"],
        ["DO(m0)", "model", "", [], "m0"],
        ["DO(m0 m1)", "model", "", [], "m4"],
        ["NR", "model", "", [], ""],
        ["DN", "model", "problem", [], "m6"],
    ]
    assert json.loads(rows(tmp_path / "labels.csv")[2]["other_readings"]) == ["DO(m0)"]
    assert json.loads((tmp_path / "release.json").read_text())["from_people"] == 2


def test_soft_labels_follow_verdicts(curation, tmp_path):
    export(curation, tmp_path)
    soft = rows(tmp_path / "soft-labels.jsonl")
    assert (soft[2]["weights"], soft[2]["source"]) == ({"DO(m1)": 0.5, "DO(m0)": 0.5}, "person")
    candidates = curation.analysis.candidates.query(f"markable == '{soft[3]['markable']}'")
    assert soft[3]["weights"] == dict(zip(candidates["label"], candidates["support"], strict=True))
    assert (soft[3]["probabilities"], soft[3]["source"]) == ({"DO(m0)": 0.75, "DN": 0.25}, "model")


def test_each_markables_weights_sum_to_one(whole):
    soft = pd.read_csv(io.BytesIO(FORMATS["soft-labels-csv"].render(whole).content))
    sums = soft.groupby(["document", "markable"])["weight"].sum()
    assert sums.tolist() == pytest.approx([1] * len(whole.labels))


def test_a_verdict_whose_markable_has_gone_is_kept(curation, tmp_path):
    export(curation, tmp_path, ["verdicts-csv", "verdicts-jsonl"])
    verdicts = rows(tmp_path / "verdicts.jsonl")
    assert [(row["markable"], row["model_label"], row["in_corpus"]) for row in verdicts] == [
        ("m1", "DN", True),
        ("m2", "DO(m0)", True),
        ("m6", "DN", True),
        ("gone", "", False),
    ]
    assert rows(tmp_path / "verdicts.csv")[1]["note"] == "'=1+1"


def test_what_a_format_could_not_hold_is_counted(curation, tmp_path):
    assert export(curation, tmp_path, "conll-2012") == {
        "chains.conll": [
            "2 labels from people: used, but not marked as such.",
            "1 non-referring markable: left out.",
            "1 split antecedent: the plural has no link to its members.",
            "1 kept ambiguity: only the first reading is written.",
            "1 markable marked as a problem: written without the mark.",
            "1 verdict whose markable has gone: only the verdicts file has a place for that.",
        ]
    }


def test_markables_without_a_span_or_a_label_are_counted(tmp_path):
    corpus = story(["DN", "DN", []], spans=[(-1, -1), (0, 0), (1, 1)])
    assert export(fit(corpus), tmp_path, "conll-ua")["chains.conllua"] == [
        "1 markable without a place in a text: left out.",
        "1 markable that nobody judged: no label.",
    ]


def test_only_csv_alters_text(tmp_path):
    table = pd.DataFrame({"markable": ["=x", "007"], "annotator": "a", "label": ["-1", "=y"]})
    export(fit(load(table), model="majority"), tmp_path)

    def labels(name):
        return {row["markable"]: row["label"] for row in rows(tmp_path / name)}

    assert labels("labels.jsonl") == {"=x": "-1", "007": "=y"}
    assert (
        labels("labels.csv") == labels("labels-for-spreadsheets.csv") == {"'=x": "-1", "007": "'=y"}
    )


@pytest.mark.parametrize(
    ("label", "reason"), [("cat", "make no chains"), ("DO(a)", "this corpus has none")]
)
def test_chain_formats_need_anaphora_and_text(tmp_path, label, reason):
    analysis = fit(corpus_of("a ann DN", f"b ann {label}"))
    with pytest.raises(InputError, match=reason):
        export(analysis, tmp_path / "out", ["labels-csv", "corefud"])
    assert not (tmp_path / "out").exists()
    assert not any(name.startswith("chains") for name in export(analysis, tmp_path))


def test_a_failure_leaves_the_earlier_release(curation, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "labels.csv").write_text("earlier")
    monkeypatch.setitem(FORMATS, "corefud", replace(FORMATS["corefud"], render=fail))
    with pytest.raises(InputError, match="No space"):
        export(curation, tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"labels.csv": "earlier"}


def test_the_zip_holds_what_the_folder_does(curation, tmp_path):
    export(curation, tmp_path)
    with zipfile.ZipFile(io.BytesIO(release_zip(curation))) as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    assert zipped == {path.name: path.read_bytes() for path in tmp_path.iterdir()}
