"""A workspace as the releases wrote it, from made-up data. Never write the zip again.

ae6f56a started the projects named `first ...`, and 168bf7b wrote everything else.
"""

import json
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile

import pytest

from cmpa_core.project import Journal
from tests.project.migrations import read_back

FROZEN = Path(__file__).with_name("schema-1.zip")
with ZipFile(FROZEN) as frozen:
    EXPECTED = json.loads(frozen.read("expected.json"))


@pytest.fixture
def workspace(workspace):
    with ZipFile(FROZEN) as archive:
        archive.extractall(workspace.folder)
    return workspace


def test_the_projects_are_listed_as_they_were(workspace):
    assert [asdict(each) for each in workspace.projects()] == EXPECTED["listing"]
    assert [asdict(each) for each in workspace.deleted()] == EXPECTED["deleted"]
    assert workspace.now_called("cats") == "pets"


@pytest.mark.parametrize("name", EXPECTED["projects"])
def test_a_project_opens_whole_and_its_imports_can_be_undone(name, workspace):
    project, expected = workspace.open(name), EXPECTED["projects"][name]
    assert read_back.contents(project) == expected["contents"]
    assert read_back.after_each_undo(project) == expected["undone"]


@pytest.mark.parametrize("name", ["pets", "two tasks", "nightly", "chains", "ticks", "ratings"])
def test_earlier_fits_names_and_alerts_are_known(name, workspace):
    assert read_back.fitted(workspace.open(name)) == EXPECTED["projects"][name]["fitted"]


@pytest.mark.parametrize("file", EXPECTED["demos"])
def test_decisions_on_a_demo_are_kept(file, workspace):
    found = read_back.decisions(Journal(workspace.folder / file))
    assert read_back.plain(found) == EXPECTED["demos"][file]
