"""A workspace as the releases wrote it, from made-up data. Never write the zip again.

ae6f56a started the projects named `first ...`, and 168bf7b wrote everything else.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from zipfile import ZipFile

import pytest

from cmpa_core import InputError, Settings
from cmpa_core.project import Journal, sources
from tests.project.migrations import read_back

FROZEN = Path(__file__).with_name("schema-1.zip")
with ZipFile(FROZEN) as frozen:
    EXPECTED = json.loads(frozen.read("expected.json"))
# The release lost the columns of an item that a newer sheet lacked. Now they are kept.
EXPECTED["projects"]["sheet"]["contents"]["inputs"].insert(3, "2,Fine")


@pytest.fixture
def workspace(workspace):
    with ZipFile(FROZEN) as archive:
        archive.extractall(workspace.folder)
    return workspace


def version_of(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def dump(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


def assert_whole(workspace, name):
    assert read_back.contents(workspace.open(name)) == EXPECTED["projects"][name]["contents"]


def test_the_projects_are_listed_as_they_were(workspace):
    assert [asdict(each) for each in workspace.projects()] == EXPECTED["listing"]
    assert [asdict(each) for each in workspace.deleted()] == EXPECTED["deleted"]
    assert workspace.now_called("cats") == "pets"
    assert version_of(workspace.folder / "pets" / "project.sqlite") == 1
    workspace.open("two tasks")
    assert [asdict(each) for each in workspace.projects()] == EXPECTED["listing"]


@pytest.mark.parametrize("name", EXPECTED["projects"])
def test_a_project_opens_whole_and_its_imports_can_be_undone(name, workspace):
    project, expected = workspace.open(name), EXPECTED["projects"][name]
    assert read_back.contents(project) == expected["contents"]
    undone = read_back.after_each_undo(project)
    if name == "pets":  # it has texts that nobody had judged yet, which the release dropped
        undone = [read_back.of_judged_items(state) for state in undone]
    assert undone == expected["undone"]


@pytest.mark.parametrize("name", ["pets", "two tasks", "nightly", "chains", "ticks", "ratings"])
def test_earlier_fits_names_and_alerts_are_known(name, workspace):
    assert read_back.fitted(workspace.open(name)) == EXPECTED["projects"][name]["fitted"]


@pytest.mark.parametrize("file", EXPECTED["demos"])
def test_decisions_on_a_demo_are_kept(file, workspace):
    found = read_back.decisions(Journal(workspace.folder / file))
    assert read_back.plain(found) == EXPECTED["demos"][file]


def test_the_database_is_backed_up_and_no_source_is_read_again(workspace, forbid):
    folder = workspace.folder / "two tasks"
    before = dump(folder / "project.sqlite")
    workspace.open("two tasks")
    assert dump(folder / "project.sqlite.schema-1") == before
    assert version_of(folder / "project.sqlite.schema-1") == 1
    forbid("parse")
    assert_whole(workspace, "two tasks")


def test_reviewers_become_people_without_a_role(workspace):
    people = [(each.name, each.role) for each in workspace.open("pets").people()]
    assert people == [("", "admin"), ("ann", None), ("bob", None)]


def test_later_exports_keep_the_first_releases_reading(workspace, tmp_path):
    project = workspace.open("first wide")
    (tmp_path / "wide 3.csv").write_text("item,a,b,Final label\n4,NA,EU,EU\n")
    assert project.update(tmp_path / "wide 3.csv").new_judgments == 3


def test_its_files_still_find_it_and_mend_a_damaged_copy(workspace, tmp_path):
    (copy,) = (workspace.folder / "worded" / "sources").iterdir()
    shutil.copy(copy, tmp_path / "words.csv")
    copy.write_text("cut")
    with pytest.raises(InputError, match=r"words.csv: .*cannot be upgraded"):
        workspace.open("worded")
    assert version_of(copy.parents[1] / "project.sqlite") == 1
    assert workspace.adopt(tmp_path / "words.csv").name == "worded"
    assert_whole(workspace, "worded")


@pytest.fixture
def guessing(monkeypatch):
    """Stands in for readers that guess otherwise wherever the recipe leaves them free to."""
    read_rows = sources.read_rows

    def change(**guess):
        def read(recipe, *arguments, **keywords):
            free = {name: value for name, value in guess.items() if not getattr(recipe, name)}
            return read_rows(replace(recipe, **free), *arguments, **keywords)

        monkeypatch.setattr(sources, "read_rows", read)

    return change


@pytest.mark.parametrize(
    ("name", "guess"),
    [
        ("numbers as classes", "rating"),
        ("numbers as classes", "multi"),
        ("lists as classes", "multi"),
        ("nightly", "rating"),
        ("checkboxes", "rating"),
    ],
)
def test_it_keeps_its_kind_whatever_the_readers_guess_now(name, guess, workspace, guessing):
    guessing(label_type=guess)
    if name == "checkboxes":  # never fitted, so only its format says what it was
        assert workspace.open(name).corpus().kind.name == "multi"
    else:
        assert_whole(workspace, name)


def test_a_reading_that_differs_from_the_records_is_not_taken_in_silence(workspace, guessing):
    guessing(missing=("2",))
    project = workspace.open("numbers as classes")
    assert "read_differently" in [each.code for each in project.corpus().receipt.findings]
    assert project.journal.count() == 1


def test_a_fit_with_rare_settings_is_still_compared_with(workspace):
    with closing(sqlite3.connect(workspace.folder / "ticks" / "project.sqlite")) as old, old:
        old.execute("UPDATE fits SET settings = 'rare'")
    changes = workspace.open("ticks").changes(Settings())
    assert (changes.new_judgments, changes.earlier.same) == (40, False)


def child(code, workspace):
    start = "import os, sys\nfrom cmpa_core import Workspace\n"
    command = [sys.executable, "-c", start + code, workspace.folder]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="It forks.")
def test_a_kill_at_any_point_loses_nothing(workspace, tmp_path):
    """A copy is killed at each flush of a file, each tenth write to the database, and the last."""
    code = """
import itertools, shutil, signal, sqlite3
from cmpa_core import Project
from cmpa_core.project.migrations import schema_1
root, connect, fsync = Workspace(sys.argv[1]).folder, sqlite3.connect, os.fsync
for fatal in itertools.count():
    folder = shutil.copytree(root / "two tasks", root / f"killed {fatal}")
    if not (process := os.fork()):
        points, statements = itertools.count(), itertools.count()
        def point():
            if next(points) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
        def trace(sql):
            writes = not sql.startswith(("SELECT", "PRAGMA", "BEGIN", "COMMIT", "--"))
            if sql.startswith("DROP TABLE old_entries") or (writes and next(statements) % 10 == 0):
                point()
        def traced(*arguments, **keywords):
            connection = connect(*arguments, **keywords)
            connection.execute("PRAGMA cache_size = 1")  # the file changes before the commit
            connection.set_trace_callback(trace)
            return connection
        sqlite3.connect, os.fsync = traced, lambda file: (point(), fsync(file))
        Project(folder)
        os._exit(0)
    if not os.WIFSIGNALED(os.waitpid(process, 0)[1]):
        break
"""
    with child(code, workspace) as killer:
        assert killer.wait() == 0
    killed = sorted(workspace.folder.glob("killed *"))
    assert len(killed) > 10 and any(
        each.joinpath("project.sqlite-journal").exists() for each in killed
    )
    for folder in killed:
        found = read_back.contents(workspace.open(folder.name))
        assert found == EXPECTED["projects"]["two tasks"]["contents"]


def test_two_processes_may_open_it_at_once(workspace):
    code = """
from cmpa_core import Verdict
print("ready", flush=True)
input()
journal = Workspace(sys.argv[1]).open("nightly").journal
journal.record(Verdict(document="", markable=os.getpid(), kind="problem"))
"""
    openers = [child(code, workspace) for _ in range(2)]
    assert [each.stdout.readline() for each in openers] == ["ready\n"] * 2
    for each in openers:
        print(file=each.stdin, flush=True)
    assert [(each.communicate()[0], each.returncode) for each in openers] == [("", 0)] * 2
    project = workspace.open("nightly")
    assert {each.markable for each in project.journal.verdicts()} == {str(e.pid) for e in openers}
    assert (
        read_back.contents(project)["imports"]
        == EXPECTED["projects"]["nightly"]["contents"]["imports"]
    )
    assert version_of(project.folder / "project.sqlite.schema-1") == 1
