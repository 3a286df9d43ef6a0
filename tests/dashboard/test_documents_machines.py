"""A machine's chains beside the crowd's, on the Documents page."""

import pytest

from cmpa_core import Curation, fit, load, resolver
from cmpa_core.kinds.anaphora.blocks import AnaphoraBlocks
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention

WORDS = ["Annie", "met", "Betty", "she", "told", "her", "that", "she", "left", "home"]


def write(path, entities):
    places = (0, 2, 3, 5, 7, 9)
    mentions = [Mention(at, at, entity) for at, entity in zip(places, entities, strict=False)]
    resolver.write([Document("tale", [WORDS], mentions)], path)
    return path


@pytest.fixture
def team(tmp_path):
    return [write(tmp_path / f"{name}.conll", "ababah") for name in ("al", "bo", "cy")]


@pytest.fixture
def corpus(team, tmp_path):
    """The machine takes Betty for Annie, leaves "her" alone, and does not mark "home"."""
    return load(*team, machines=write(tmp_path / "robot.conll", "aaaba"))


def test_a_machines_chain_takes_the_colour_of_the_one_most_like_it(corpus):
    crowd = AnaphoraBlocks(Curation(fit(corpus))).document("tale")
    machine = crowd.machines()["robot"]
    assert machine.links["chain"].tolist() == [0, 0, 0, 3, 0, -1]
    legend, tones = machine.by_chain()
    names = [legend[tone].name for tone in tones]
    assert names == ["Annie", "Annie", "Annie", "mentioned once", "Annie", "in no chain"]
    assert legend[:2] == crowd.by_chain().legend[:2]


def test_the_choice_shows_only_with_a_machine_and_is_kept_in_the_url(open_page, corpus, team):
    def choices(app):
        return [each for each in app.selectbox if each.key == "choose_machine"]

    assert not choices(open_page("documents", load(*team)))
    app = open_page("documents", corpus, beside="gone")
    assert len(app.get("bidi_component")) == 1
    choices(app)[0].select("robot").run()
    assert not app.exception
    assert len(app.get("bidi_component")) == 2
    assert app.query_params["beside"] in ("robot", ["robot"])
