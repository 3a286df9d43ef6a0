from pathlib import Path
from unittest.mock import Mock
from zipfile import ZipFile

from cmpa_core import load
from cmpa_core.resolver import api
from docs.tools.steps import ROOT, follow
from tests.manual.reading import PAGES, blocks


def test_the_tutorial_works_and_its_chains_load_as_a_machines(encoder, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(api, "DEFAULT_ENCODER", encoder)
    follow(ROOT / "docs/tutorials/resolver.md", Mock())
    corpus = load("tales", machines="resolver.conllua")
    assert corpus.machine_names == ("resolver",)
    assert set(corpus.machines["item"]) == set(corpus.markables.query("not hidden").index)


def test_the_python_example_writes_the_chains_of_a_new_text(cmpa, encoder, monkeypatch):
    monkeypatch.setattr(api, "DEFAULT_ENCODER", encoder)
    with ZipFile("train.zip", "w") as archive:
        archive.write("stories.conllua")
    Path("new.txt").write_text("Ann found a key. she saw the key.")
    (example,) = blocks(PAGES["docs/reference/resolver.md"], "python")
    names = {}
    exec(example, names)
    assert names["documents"][0].entities()
    assert "Ann" in Path("new.conllua").read_text()
