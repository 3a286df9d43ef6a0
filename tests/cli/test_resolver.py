"""What holds without the extra. tests/resolver has the rest."""

from dataclasses import replace

import pytest

import cmpa_core
from cmpa_core import resolver
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention
from cmpa_core.resolver import words
from cmpa_core.resolver.documents import to_learn_from

TEXT = [["Ann", "saw", "Eve", "."], ["She", "waved", "."]]


def marked(entity):
    return Document("d", TEXT, [Mention(0, 0, "ann"), Mention(2, 2, "eve"), Mention(4, 4, entity)])


@pytest.mark.parametrize("line", ["train crowd.csv --out m", "predict m a.txt --out a.conll"])
def test_without_the_extra_the_command_says_how_to_get_it(cmpa, monkeypatch, line):
    monkeypatch.setattr(resolver.api, "find_spec", lambda name: None)
    refused = cmpa(f"resolver {line}")
    assert refused.code == 2
    assert "community-mpa[resolver]" in refused.err
    assert "pip install" in refused.err
    assert "--given-mentions" in cmpa("resolver predict --help").out


def test_a_crowd_gives_its_silver_chains_with_verdicts_and_never_its_gold(tmp_path):
    for name, entity in {"al": "ann", "bo": "ann", "cy": "ann", "gold": "eve"}.items():
        resolver.write([marked(entity)], tmp_path / f"{name}.conll")
    (silver,) = to_learn_from([tmp_path])
    assert sorted(silver.entities().values()) == [[(0, 0), (4, 4)], [(2, 2)]]
    she = silver.mentions[-1].markable
    verdict = cmpa_core.Verdict(document="d", markable=she, kind="choose", labels=["DN"])
    curation = cmpa_core.Curation(cmpa_core.fit(cmpa_core.load(tmp_path)), [verdict])
    assert len(to_learn_from([curation])[0].entities()) == 3


def test_files_of_different_texts_are_not_a_team(tmp_path):
    other = replace(marked("eve"), name="e", sentences=[["Sue", *TEXT[0][1:]], TEXT[1]])
    resolver.write([marked("ann")], tmp_path / "a.conll")
    resolver.write([other], tmp_path / "b.jsonl")
    (tmp_path / "README.txt").write_text("Two documents.")
    assert [each.name for each in to_learn_from([tmp_path])] == ["d", "e"]


@pytest.mark.parametrize(
    ("text", "head", "gender", "names"),
    [
        ("Mrs. Grey 's son", "son", 1, set()),
        ("Sir Walter Elliot , of Kellynch Hall", "elliot", 1, {"walter", "elliot"}),
        ("the old woman in the hut", "woman", 2, set()),
    ],
)
def test_the_wording_of_a_mention(text, head, gender, names):
    found = words.wording(tuple(text.split()))
    assert (found.head, found.gender, found.names) == (head, gender, names)


@pytest.mark.parametrize("marks", ["“”", '""', "‘’"])
def test_quotations(marks):
    text = "{0} Go , {1} she said , {0} now . {1}".format(*marks)
    inside, turn = words.quotations([text.split(), ["He", "went"]])
    assert inside.tolist() == [1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0]
    assert turn.tolist() == [1] * 7 + [2] * 6
