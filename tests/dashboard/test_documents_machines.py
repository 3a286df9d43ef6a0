"""A machine's chains beside the crowd's, on the Documents page."""

import pytest

from cmpa_core import Curation, fit, load, resolver
from cmpa_core.kinds.anaphora.documents import ReviewedDocument
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention
from cmpa_core.kinds.anaphora.machine_documents import MachineDocument
from cmpa_core.plots import document_colours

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
    crowd = ReviewedDocument(Curation(fit(corpus)), "tale")
    machine = MachineDocument(crowd, "robot")
    assert machine.markables["chain_size"].tolist() == [4, 4, 4, 1, 4, 0]
    legend, tones = document_colours.by_machine_chain(machine)
    names = [legend[tone].name for tone in tones]
    assert names == ["Annie", "Annie", "Annie", "mentioned once", "Annie", "in no chain"]
    assert legend[:2] == document_colours.by_chain(crowd).legend[:2]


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
