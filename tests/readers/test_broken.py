"""One broken file among many is named, and the others can be loaded without it."""

import gzip
import io
import zipfile

import pytest

from cmpa_core import InputError, load
from cmpa_core.readers import Upload
from cmpa_core.readers.broken import BrokenFile
from tests.corpus.findings import codes, said
from tests.kinds.anaphora.formats.teams import CAREFUL, conll, folder_of
from tests.kinds.anaphora.formats.test_masxml import STANDOFF
from tests.readers.test_sources import zipped

TABLE = "task,worker,label\nt1,@,y\nt2,@,n\n"
XML = STANDOFF.replace("Tom", "@")


@pytest.mark.parametrize(
    ("sound", "broken", "files", "cause"),
    [
        (conll(CAREFUL), conll(CAREFUL).replace("0)", "-", 1), 300, "never closes"),
        (TABLE, TABLE + 't3,"@', 4, "quote"),
        (XML, XML[:400], 4, "not well formed"),
        (XML, XML.replace('type="DN"', 'type="XX"'), 4, "not anaphoric"),
    ],
    ids=["chains", "table", "xml", "label"],
)
def test_a_broken_file_stops_the_load_unless_it_is_skipped(sound, broken, files, cause):
    others = {f"f{at}": sound.replace("@", f"p{at}") for at in range(files)}
    given = zipped(others | {"f2b": broken})
    with pytest.raises(BrokenFile, match=f"f2b, line .*{cause}"):
        load(given)
    corpus = load(given, skip_broken=True)
    assert corpus.judgments.equals(load(zipped(others)).judgments)
    assert codes(corpus).count("broken_file") == 1 and "f2b" in said(corpus, "broken_file")


def test_every_file_that_is_left_out_is_named():
    files = {f"bad{at}.xml": XML[:400] for at in range(30)}
    notes = said(load(zipped(files | {"ok.xml": XML}), skip_broken=True), "broken_file")
    assert all(name in notes for name in files)


def test_with_nothing_left_the_first_fault_is_the_error():
    with pytest.raises(InputError, match=r"a\.xml, line") as caught:
        load(zipped({"a.xml": XML[:400], "b.xml": XML[:500]}), skip_broken=True)
    assert not isinstance(caught.value, BrokenFile)


def test_a_lone_file_and_gold_that_was_asked_for_cannot_be_skipped():
    with pytest.raises(InputError) as caught:
        load(Upload("a.xml", XML[:400].encode()))
    assert not isinstance(caught.value, BrokenFile)
    cut = Upload("key.csv.gz", gzip.compress(b"task,label\nt1,y")[:-9])
    with pytest.raises(InputError, match=r"key\.csv"):
        load(zipped({"a.csv": TABLE, "b.csv": TABLE}), gold=cut, skip_broken=True)


def test_a_member_that_fails_its_checksum_is_broken():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in ("ann", "bob"):
            archive.writestr(f"{name}.csv", TABLE.replace("@", name))
    given = Upload("votes.zip", content.getvalue().replace(b"bob,y", b"bob,n"))
    assert set(load(given, skip_broken=True).judgments["annotator"]) == {"ann"}


def test_a_link_that_leads_nowhere_is_named(tmp_path):
    (folder_of(tmp_path, {"a.csv": TABLE}) / "b.csv").symlink_to(tmp_path / "gone")
    with pytest.raises(BrokenFile, match=r"b\.csv: It cannot be opened"):
        load(tmp_path)
