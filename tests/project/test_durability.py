"""What a power cut needs of a write, and where a database may lie."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from cmpa_core.project import imports
from cmpa_core.project.database import address_of

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows flushes no folders.")


@posix_only
def test_files_and_their_folders_are_flushed_before_the_database_names_them(
    workspace, crowd, save, monkeypatch
):
    flushed, by_commit, fsync, insert = [], [], os.fsync, imports.insert
    monkeypatch.setattr(
        os, "fsync", lambda file: (flushed.append(os.fstat(file).st_ino), fsync(file))
    )
    monkeypatch.setattr(imports, "insert", lambda *row: (by_commit.extend(flushed), insert(*row)))
    folder = workspace.create("pets", save(crowd)).folder
    needed = [folder, *folder.glob("rows/**/*"), *folder.glob("sources/*")]
    needed += [folder / "rows", folder / "sources", workspace.folder.parent]
    assert len(needed) == 6 and {each.stat().st_ino for each in needed} <= {*by_commit}
    assert flushed[-1] == workspace.folder.stat().st_ino


def test_a_commit_is_flushed_whole(project):
    with project.store.database.writing("admin") as connection:
        (level,) = connection.execute("PRAGMA synchronous").fetchone()
    assert level == 3  # EXTRA


@pytest.mark.parametrize(
    ("path", "address"),
    [
        (r"\\server\share\my pets\p.sqlite", "file:////server/share/my%20pets/p.sqlite"),
        (r"C:\pets #1\p.sqlite", "file:///C:/pets%20%231/p.sqlite"),
    ],
)
def test_a_windows_path_has_an_address_without_a_host(path, address):
    assert address_of(PureWindowsPath(path)) == address


@posix_only
def test_sqlite_takes_the_address_of_a_share(tmp_path):
    share = PurePosixPath(f"/{tmp_path}/50% of it?.sqlite")
    with closing(sqlite3.connect(address_of(share), uri=True)) as connection:
        connection.execute("CREATE TABLE made (here)")
    assert (tmp_path / share.name).exists()
