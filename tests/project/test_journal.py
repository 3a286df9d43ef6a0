import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cmpa_core import InputError, Ruling, Verdict
from cmpa_core.project import Journal


def verdict(markable, label="DN", **more):
    return Verdict(document="d", markable=markable, kind="choose", labels=[label], **more)


def child(code, *arguments):
    start = "import sys\nfrom cmpa_core import Verdict\nfrom cmpa_core.project import Journal\n"
    command = [sys.executable, "-c", start + code, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.fixture(params=["file", "memory"])
def journal(request, tmp_path):
    return Journal(tmp_path / "j.sqlite") if request.param == "file" else Journal.in_memory()


def test_the_last_verdict_counts_and_undo_brings_back_the_one_before(journal):
    journal.record(verdict("m1", "DN"))
    second = journal.record(verdict("m1", "NR"))
    assert [each.labels for each in journal.verdicts()] == [("NR",)]
    journal.undo(second)
    journal.undo(second)
    assert [each.labels for each in journal.verdicts()] == [("DN",)]
    assert [entry.undone for entry in journal.history()] == [False, True]
    with pytest.raises(InputError, match="no entry 99"):
        journal.undo(99)


def test_undo_finds_each_reviewers_own_last_entry(journal):
    hers = journal.record(verdict("m1", reviewer="first"))
    journal.record(verdict("m2", reviewer="second"))
    journal.record(Ruling("m1", "clear", reviewer="first"))
    assert journal.last_entry(reviewer="first").id == hers
    assert journal.last_entry(about=("d", "m1")).id == hers
    assert journal.last_entry("ruling", about="m1").record.kind == "clear"
    assert (journal.count(), journal.count("ruling")) == (2, 1)


def test_any_text_comes_back_as_it_was(journal):
    text = "'); DROP TABLE entries; -- \0 \ud800 ñ\n=1"
    journal.record(verdict(text, text, note=text))
    (stored,) = journal.verdicts()
    assert (stored.markable, stored.labels, stored.note) == (text, (text,), text)


def test_ids_and_labels_are_text_however_they_are_given(journal):
    journal.record(Verdict(document="", markable=7, kind="choose", labels=[1]))
    journal.record(Verdict(document="", markable="7", kind="choose", labels="cat"))
    journal.record(Ruling(7, "exempt"))
    assert [(each.markable, each.labels) for each in journal.verdicts()] == [("7", ("cat",))]
    assert list(journal.rulings()) == ["7"]


def test_the_revision_rises_with_each_change_of_a_remembered_value(journal):
    seen = []
    for value in (True, True, False, True):
        journal.remember("switch", value)
        seen.append(journal.revision)
    assert seen[0] == seen[1] < seen[2] < seen[3]
    assert (journal.recall("switch"), journal.recall("other", 5)) == (True, 5)


def test_threads_lose_no_verdict_and_no_revision_of_a_value(journal):
    def write(number):
        journal.record(verdict(f"m{number}"))
        journal.revise("count", lambda count: (count or 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(40)))
    assert (journal.count(), journal.recall("count")) == (40, 40)


def test_two_processes_that_start_one_journal_and_write_at_once_lose_nothing(tmp_path):
    code = """
print("ready", flush=True)
input()
journal = Journal(sys.argv[1])
for number in range(60):
    print(journal.record(Verdict(document=sys.argv[2], markable=number, kind="problem")))
"""
    writers = [child(code, tmp_path / "j.sqlite", name) for name in "ab"]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 2
    for writer in writers:
        print(file=writer.stdin, flush=True)
    entries = [int(entry) for writer in writers for entry in writer.communicate()[0].split()]
    assert sorted(entries) == list(range(1, 121))
    stored = {(each.document, each.markable) for each in Journal(tmp_path / "j.sqlite").verdicts()}
    assert stored == {(name, str(number)) for name in "ab" for number in range(60)}


def test_a_writer_waits_for_another_to_finish(tmp_path):
    journal = Journal(tmp_path / "j.sqlite")
    with closing(sqlite3.connect(tmp_path / "j.sqlite")) as other, ThreadPoolExecutor(1) as pool:
        other.execute("BEGIN EXCLUSIVE")
        waiting = pool.submit(journal.record, verdict("m1"))
        time.sleep(0.2)
        assert not waiting.done()
        other.commit()
        assert waiting.result() == 1


def test_a_kill_with_half_a_verdict_on_disk_loses_none_that_was_stored(project, workspace):
    """The note outgrows SQLite's page cache, so the file itself is changed before the commit."""
    code = """
from cmpa_core.project.database import Database
journal = Journal(sys.argv[1])
for number in range(5):
    journal.record(Verdict(document="", markable=number, kind="problem"))
append = Database.append
Database.append = lambda *row, **by: (append(*row, **by), print("writing", flush=True), input())
journal.record(Verdict(document="", markable="half", kind="problem", note="x" * 10**7))
"""
    database = project.folder / "project.sqlite"
    with child(code, database) as writer:
        assert writer.stdout.readline() == "writing\n"
        writer.kill()
    assert database.stat().st_size > 10**6
    journal = workspace.open("pets").journal
    assert [each.markable for each in journal.verdicts()] == list("01234")
    assert database.stat().st_size < 10**6
    journal.record(verdict("after"))
    assert journal.count() == 6
