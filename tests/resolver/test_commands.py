import json
import shutil
from pathlib import Path

import pytest

from cmpa_core import Workspace, resolver, score
from cmpa_core.kinds.anaphora.formats import chainfiles
from cmpa_core.resolver import manifest, objective
from cmpa_core.resolver.files import ENDINGS
from cmpa_core.resolver.plain_text import sentences_of


def read(name):
    return chainfiles.parse(Path(name).read_text())


def test_from_a_zip_to_a_score(cmpa, encoder):
    Path("chains").mkdir()
    shutil.copy("stories.conllua", "chains")
    shutil.make_archive("chains", "zip", "chains")
    trained = cmpa("resolver train chains.zip --out new/model --epochs 3 --encoder", encoder)
    assert trained.code == 0
    assert "5 trained on, 1 kept aside" in trained.out
    assert "Epoch 3 of at most 3; CoNLL F1" in trained.err
    assert {each.suffix for each in Path("new/model").iterdir()} == {".json", ".safetensors"}
    assert cmpa("resolver predict new/model chains.zip --out found.conllua").code == 0
    assert score("chains.zip", "found.conllua").set_index("metric")["f1"]["conll"] > 0.8


@pytest.mark.parametrize("ending", ENDINGS)
def test_each_format_gets_exactly_the_given_mentions(cmpa, model, stories, ending):
    cmpa(f"resolver predict {model} stories.conllua --given-mentions --out found{ending}")
    for found, given in zip(read(f"found{ending}"), stories, strict=True):
        assert [each.span for each in found.mentions] == [each.span for each in given.mentions]


def test_plain_text(cmpa, model, stories):
    lines = (" ".join(sentence).replace(" .", ".") for sentence in stories[0].sentences)
    Path("tale.txt").write_text("\r\n\r\n".join(lines), encoding="utf-16")
    assert cmpa(f"resolver predict {model} tale.txt --out tale.jsonl").code == 0
    (found,) = read("tale.jsonl")
    assert found.name == "tale"
    assert sorted(found.entities().values()) == sorted(stories[0].entities().values())


def test_text_is_cut_as_the_treebanks_are():
    text = "One\n\n“I don’t,” said Mr. McDonald's well-known\nson. He can't pay 3.50--or won't."
    assert [" ".join(each) for each in sentences_of(text)] == [
        "One",
        "“ I do n’t , ” said Mr. McDonald 's well-known son .",
        "He ca n't pay 3.50 -- or wo n't .",
    ]


def test_a_team_trains_on_its_silver_chains_and_its_documents_are_resolved(cmpa, encoder, stories):
    for person in ("ann", "bob", "cy"):
        resolver.write(stories[:2], f"team/{person}.conllua")
    trained = cmpa("resolver train team --out model --epochs 1 --encoder", encoder)
    assert "2 trained on, 0 kept aside" in trained.out
    assert "say nothing of new texts" in trained.err
    assert cmpa("resolver predict model team --given-mentions --out found.conll").code == 0
    assert [(each.name, len(each.mentions)) for each in read("found.conll")] == [
        (each.name, len(each.mentions)) for each in stories[:2]
    ]


@pytest.mark.parametrize(("steps", "kept"), [(3, False), (30, True)])
def test_an_interruption_leaves_the_best_model(cmpa, encoder, monkeypatch, steps, kept):
    loss, left = objective.loss, [*range(steps)]

    def interrupted(*arguments):
        if not left.pop():
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(objective, "loss", interrupted)
    stopped = cmpa("resolver train stories.conllua --out model --encoder", encoder)
    assert stopped.code == 130
    assert ("so far is kept" if kept else "no model was written") in stopped.err
    assert cmpa("resolver predict model stories.conllua --out found.conll").code == (not kept) * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train --out m", "nothing to read"),
        ("train nowhere.zip --out m", "no such file"),
        ("train tale.txt --out m", "plain text, which has no mentions"),
        ("train classes.csv --out m", "no coreference chains"),
        ("train bare.jsonl --out m", "No document has a mention"),
        ("train stories.conllua --out tale.txt", "a file, not a folder"),
        ("train stories.conllua --out m --encoder ./no/such/folder", "encoder cannot be loaded"),
        ("train stories.conllua --out m --encoder .", "encoder cannot be loaded"),
        ("train stories.conllua --out m --from .", "not a resolver's model"),
        ("predict model tale.txt --out o.csv", "names no chain format"),
        ("predict model empty.txt --out o.conll", "It is empty"),
        ("predict model tale.txt --out o.conll --given-mentions", "plain text, which has no"),
        ("predict model bare.jsonl --out o.conll --given-mentions", "no mentions to link"),
        ("predict model stories.conllua --out stories.conllua", "overwrite this input"),
        ("predict model tale.txt --out o.conll --encoder other", "not those that the model"),
        ("predict newer tale.txt --out o.conll", "of version 99"),
        ("predict cut tale.txt --out o.conll", "missing, damaged or another model's"),
        ("predict garbled tale.txt --out o.conll", "resolver.json is damaged"),
    ],
)
def test_bad_input_is_named(cmpa, model, other_encoder, line, cause):
    for name in ("model", "newer", "cut", "garbled"):
        shutil.copytree(model, name)
    shutil.copytree(other_encoder, "other")
    contents = {
        "tale.txt": "Ann smiled.",
        "empty.txt": " \n",
        "classes.csv": "task,worker,label\n1,a,x\n1,b,y\n2,a,x\n2,b,x\n",
        "bare.jsonl": json.dumps({"doc_key": "d", "sentences": [["Ann"]], "clusters": []}),
        f"newer/{manifest.MANIFEST}": '{"version": 99}',
        f"cut/{manifest.WEIGHTS}": "half",
        f"garbled/{manifest.MANIFEST}": "[]",
    }
    for name, text in contents.items():
        Path(name).write_text(text)
    refused = cmpa(f"resolver {line}")
    assert (refused.code, cause in refused.err) == (2, True), refused.err
    assert not Path("m").exists()
    assert not Path("o.conll").exists()


def test_a_project_is_trained_on_and_resolved(cmpa, encoder, stories):
    team = [f"{person}.conllua" for person in ("ann", "bob")]
    for name in team:
        resolver.write(stories[:2], name)
    Workspace().adopt(*team, name="tales")
    trained = cmpa("resolver train --project tales --out model --epochs 1 --encoder", encoder)
    assert "2 trained on" in trained.out
    assert "Documents: 2," in cmpa("resolver predict model --project tales --out o.conll").out
