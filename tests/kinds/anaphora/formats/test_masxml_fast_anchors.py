"""The short cut past lxml must never change what is read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmpa_core import InputError, load
from cmpa_core.kinds.anaphora.formats import masxml
from cmpa_core.kinds.anaphora.formats.masxml.anchors import ANCHOR
from cmpa_core.kinds.anaphora.formats.masxml.fast_anchors import extract_anchors
from cmpa_core.readers import Upload
from tests.kinds.anaphora.formats.test_masxml import INLINE, STANDOFF

PLAIN = STANDOFF.replace("\n timestamp", " timestamp")
BOB = '<anchor mode="v" type="DO" ante="ne1" agree="n" user_id="bob"/>'


def outcome(content):
    try:
        return load(Upload("fox.xml", content)).digest
    except InputError as error:
        return str(error)


def assert_reads_like_lxml(xml):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(masxml, "extract_anchors", lambda *_: None)
        expected = outcome(xml.encode())
    assert outcome(xml.encode()) == expected


def test_the_real_documents_take_the_short_cut_and_read_the_same(
    shared_data, real_corpus, monkeypatch
):
    folder = shared_data / "phrase-detectives"
    with monkeypatch.context() as patch:
        patch.setattr(masxml, "anchor_cells", None)
        assert load(folder).digest == real_corpus.digest
    monkeypatch.setattr(masxml, "extract_anchors", lambda *_: None)
    assert load(folder).digest == real_corpus.digest


@pytest.mark.parametrize(
    "xml",
    [PLAIN, PLAIN.replace("\n", "\r\n"), INLINE.replace("\n timestamp", " timestamp")],
    ids=["stand-off", "Windows", "inline"],
)
def test_plain_anchors_are_extracted(xml):
    assert extract_anchors(xml.encode(), ANCHOR).sizes.tolist() == [1, 5]
    assert_reads_like_lxml(xml)


@pytest.mark.parametrize(
    "anchor",
    [
        f"<!-- {BOB} -->",
        f"<comment><![CDATA[{BOB}]]></comment>",
        f"<?note {BOB}?>",
        f'<other xmlns="urn:x">{BOB}</other>',
        f'<PDante id="am2">{BOB}</PDante>',
        BOB.replace('"', "'"),
        BOB.replace("/>", "></anchor>"),
        BOB.replace("/>", ' mode="a"/>'),
        BOB.replace("/>", ' xmlns="urn:x"/>'),
        BOB.replace(' user_id="bob"', ""),
        *(BOB.replace("bob", name) for name in ("b&amp;b", "b\tb", "bö", "b>b", "b<b", "b'b")),
    ],
)
def test_an_unusual_anchor_means_what_it_means_to_lxml(anchor):
    assert_reads_like_lxml(PLAIN.replace(BOB, anchor))


@given(
    st.integers(PLAIN.index("<anchor"), PLAIN.index("<chains>")),
    st.integers(0, 3),
    st.sampled_from(["", *"\"'<>/= \n\r&\0é", "<anchor ", "/>", BOB]),
)
def test_a_slip_anywhere_among_the_anchors_reads_like_lxml(at, cut, slip):
    assert_reads_like_lxml(PLAIN[:at] + slip + PLAIN[at + cut :])
