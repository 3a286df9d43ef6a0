"""Input just past each real limit, or built to swell, is dealt with under a cap."""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from cmpa_core import InputError, Workspace, load
from cmpa_core.core import limits
from tests.kinds.anaphora.formats.test_masxml import STANDOFF
from tests.readers.test_sources import zipped

ROOT = Path(__file__).resolve().parents[2]
HEADER = "task,worker,label\n"
CLASSES = limits.MAX_CLASSES


def sparse(path, size):
    path.write_text(HEADER)
    os.truncate(path, size)


def heavy_folder(path):
    path.mkdir()
    for at in range(limits.MAX_UNPACKED_BYTES // limits.MAX_FILE_BYTES + 1):
        sparse(path / f"{at}.csv", limits.MAX_FILE_BYTES)


def zip_of(names, size=1, declared=None, method=zipfile.ZIP_DEFLATED):
    def write(path):
        with zipfile.ZipFile(path, "w", method) as archive:
            for name in names:
                archive.writestr(str(name), b"\n" * size)
            archive.filelist[0].file_size = declared or size

    return write


def text(make):
    return lambda path: path.write_text(make())


def table(rows, row):
    return text(lambda: HEADER + "".join(f"{row(at)}\n" for at in range(rows)))


def laughs():
    entities = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))
    return f'<!DOCTYPE dalidoc [<!ENTITY e0 "ha">{entities}]>' + STANDOFF.replace("Tom", "&e12;")


def nested(depth):
    return STANDOFF.replace("<p>", "<p>" + "<x>" * (depth - 2) + "</x>" * (depth - 2))


def onion(mentions=20_000):
    marks = [f"({at}" for at in range(mentions)] + [f"{at})" for at in reversed(range(mentions))]
    rows = "".join(f"d 0 0 {'w' * 20} {mark}\n" for mark in marks)
    return f"#begin document (d); part 000\n{rows}#end document\n"


CASES = {
    "big.csv": (lambda path: sparse(path, limits.MAX_FILE_BYTES + 1), "2,000,000,000 bytes"),
    "heavy": (heavy_folder, "20,000,000,000 bytes"),
    "long.csv": (text(lambda: HEADER + "\n" * limits.MAX_LINES), "50,000,000 lines"),
    "many.zip": (zip_of(range(limits.MAX_FILES + 1), method=zipfile.ZIP_STORED), "100,000 files"),
    "vast.zip": (zip_of(["a"], declared=limits.MAX_UNPACKED_BYTES + 1), "bytes when unpacked"),
    "dense.zip": (zip_of(["a"], limits.FREELY_UNPACKED_BYTES + 1), "200 times its size"),
    "dense.xlsx": (zip_of(["xl/workbook.xml"], declared=10**9), "200 times its size"),
    "understated.zip": (zip_of(["a"], 10**6, declared=10), "damaged"),
    "bzip2.zip": (zip_of(["a"], method=zipfile.ZIP_BZIP2), "Deflate"),
    "dense.gz": (lambda path: path.write_bytes(gzip.compress(b"a" * 10**6) * 4000), "200 times"),
    "deep.xml": (text(lambda: nested(10**5)), "deeper than the limit of 256"),
    "laughs.xml": (text(laughs), "never expanded"),
    "unended.xml": (text(lambda: "<dalidoc>" + "<anchor " * 10**6), "not well formed"),
    "broad.csv": (text(lambda: HEADER[:-1] + ",x" * limits.MAX_COLUMNS), "50,000 columns"),
    "classes.csv": (table(9 * CLASSES, lambda at: f"{at},a,c{at % (CLASSES + 1)}"), "up to 1,000"),
    "abilities.csv": (table(2001, lambda at: f"{at},{at},c{at % CLASSES}"), "annotators × classes"),
    "candidates.csv": (table(1001, lambda at: f"m,{at},DO(m{at})"), "1,000 candidates"),
    "decisions.csv": (
        table(201_000, lambda at: f"m{at // CLASSES},{at % CLASSES},c{at % CLASSES}"),
        "200,000,000 decisions",
    ),
    "onion.conll": (text(onion), "loaded 20,000"),
}


@pytest.fixture(scope="module")
def capped_run():
    with tempfile.TemporaryDirectory() as folder:
        for name, (write, _) in CASES.items():
            write(Path(folder, name))
        command = [sys.executable, "-m", "tests.limits.capped", folder]
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("name", CASES)
def test_the_outcome_comes_within_the_cap(name, capped_run):
    outcomes = dict(map(json.loads, capped_run.stdout.splitlines()))
    assert name in outcomes, f"Exit code {capped_run.returncode}: {capped_run.stderr}"
    assert CASES[name][1] in outcomes[name]


@pytest.mark.parametrize(
    ("limit", "amount"),
    [("MAX_JUDGMENTS", 4), ("MAX_CANDIDATES", 2), ("MAX_DECISIONS", 7), ("MAX_ABILITIES", 6)],
)
def test_a_limit_holds_for_all_files_together_and_may_be_reached(limit, amount, monkeypatch):
    given = zipped({"a.csv": HEADER + "1,a,x\n2,a,x", "b.csv": HEADER + "1,b,y\n1,c,y"})
    monkeypatch.setattr(limits, limit, amount)
    assert len(load(given).judgments) == 4
    monkeypatch.setattr(limits, limit, amount - 1)
    with pytest.raises(InputError, match=f"limit of {amount - 1} "):
        load(given, skip_broken=True)


def test_the_stated_depth_is_the_real_one():
    assert len(load(zipped({"a.xml": nested(limits.MAX_XML_DEPTH)})).judgments) == 3
    with pytest.raises(InputError, match="deeper"):
        load(zipped({"a.xml": nested(limits.MAX_XML_DEPTH + 1)}))


def test_a_zip_writes_nothing_wherever_its_names_point(tmp_path, monkeypatch):
    inner = tmp_path / "a" / "b"
    inner.mkdir(parents=True)
    monkeypatch.chdir(inner)
    monkeypatch.setattr(tempfile, "tempdir", str(inner))
    names = ["../out.csv", "..\\..\\out.csv", f"{tmp_path}/out.csv"]
    given = zipped({name: f"{HEADER}1,p{at},x" for at, name in enumerate(names)})
    assert len(Workspace(inner / "projects").create("p", given).corpus().judgments) == 3
    assert not list(tmp_path.rglob("*out.csv"))


def test_xml_includes_no_other_file(tmp_path):
    (tmp_path / "word.txt").write_text("secret")
    space = "http://www.w3.org/2001/XInclude"
    include = f'<include xmlns="{space}" parse="text" href="{tmp_path}/word.txt"/>'
    corpus = load(zipped({"a.xml": STANDOFF.replace("Tom", f"Tom{include}")}))
    assert corpus.markables["text"][1] == "Tom"


def test_the_manual_states_the_limits_in_force():
    stated = set(re.findall(r"\| ([\d,]+)", (ROOT / "docs/reference/limits.md").read_text()))
    in_force = {
        f"{value:,}" for name, value in vars(limits).items() if re.match("MAX_(?!SIMULATED)", name)
    }
    assert in_force <= stated
