import shutil
from pathlib import Path

import pytest

from cmpa_core import Verdict, Workspace, fit, load, resolver
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.resolver.documents import to_learn_from, to_resolve
from cmpa_core.resolver.files import ENDINGS
from cmpa_core.resolver.plain_text import sentences_of
from cmpa_core.review.curation import Curation
from cmpa_core.review.queue import Filters, review_queue


@pytest.fixture
def team(cmpa, stories):
    for person in ("ann", "bob", "cy", "dee", "eve"):
        resolver.write(stories, f"team/{person}.conllua")
    return "team"


def test_chains_beside_a_games_judgments_are_not_read_in_their_place(cmpa):
    cmpa("simulate --demo --format masxml --out tales")
    Path("corpus").mkdir()
    for name in ("tales/snail-game.xml", "stories.conllua"):
        shutil.copy(name, "corpus")
    assert [each.name for each in to_learn_from(["corpus"])] == ["snail"]
    assert [each.name for each in to_resolve(["corpus"], given_mentions=True)] == ["snail"]


def test_an_exports_folder_gives_its_chains_once(cmpa, team, stories):
    assert cmpa(f"export {team} --out release").code == 0
    assert len(list(Path("release").glob("chains.*"))) == len(ENDINGS)
    for found, given in zip(to_learn_from(["release"]), stories, strict=True):
        assert [(each.span, each.refers) for each in found.mentions] == [
            (each.span, each.refers) for each in given.mentions
        ]


def test_a_verdict_reaches_the_silver_chains(team, tmp_path):
    project = Workspace(tmp_path / "projects").adopt(team)
    assert to_learn_from([project])[0].mentions[0].refers
    project.journal.record(Verdict(document="story0", markable="m1", kind="choose", labels=["NR"]))
    assert to_learn_from([project])[0].mentions[0].kind == "NR"


@pytest.mark.parametrize("ending", ENDINGS)
def test_each_format_puts_a_machines_disagreement_in_the_queue(team, stories, ending):
    story = stories[0]
    mentions = [each for each in story.mentions if each.refers]
    mentions[2] = mentions[2]._replace(entity="nobody")  # the first pronoun
    resolver.write([Document(story.name, story.sentences, mentions)], f"guess{ending}")
    analysis = fit(load(team, machines=f"guess{ending}"))
    queue = review_queue(Curation(analysis), 0.5, Filters(kind="machine"))
    assert queue.table()[["document", "markable"]].to_numpy().tolist() == [["story0", "m6"]]


def test_only_a_command_with_the_option_suggests_skipping(cmpa, team):
    path = Path(team, "ann.conllua")
    path.write_text(path.read_text().replace("found", "lost", 2))
    refused = cmpa(f"resolver train {team} --out model")
    assert "tokenised differently" in refused.err
    assert "--skip-broken" not in refused.err
    assert "--skip-broken" in cmpa(f"fit {team} --out results").err


def test_a_model_to_start_from_is_checked_before_the_fit(cmpa, team):
    assert cmpa(f"resolver train {team} --out model --from .").err.startswith("Error")


@pytest.mark.parametrize("folder", ["./moved", "~nobody-at-all/bert"])
def test_an_encoders_missing_folder_is_named(cmpa, folder):
    refused = cmpa("resolver train stories.conllua --out model --encoder", folder)
    assert (refused.code, "there is no such folder" in refused.err) == (2, True)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_invisible_characters_and_line_ends_change_no_token(end):
    text = f"Title{end}{end}\ufeffThe sai\xadlor\u200b smiled.{end}\x1a"
    assert sentences_of(text) == [["Title"], ["The", "sailor", "smiled", "."]]
