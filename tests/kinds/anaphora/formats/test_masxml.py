import pandas as pd
import pytest

from cmpa_core.api.loading import load
from cmpa_core.core.errors import InputError
from cmpa_core.readers import Upload
from tests.corpus.findings import codes, said

JUDGMENTS = """
<PDante id="@1"><interpretation>
<anchor mode="a" type="DN" agree="y" user_id="ann" user_rating="80" annotation_time="4"
 timestamp="2010-02-09 09:43:47"/></interpretation>
<comment type="ambiguous" user_id="bob">Which fox?</comment><skip user_id="x"/></PDante>
<PDante id="@2" visibility="hidden"/>
<PDante id="@3"><interpretation>
<anchor mode="a" type="DO" ante="ne2 ne1" agree="y" user_id="ann"/>
<anchor mode="v" type="DO" ante="ne1" agree="n" user_id="bob"/>
<anchor mode="e" type="DO" ante="ne1 ne2" favoured="y" user_id="e2"/>
<anchor mode="e" type="NR" user_id="e2"/>
<anchor mode="e" type="SE" ante="ne1" user_id="e2"/>
</interpretation><chains><chain type="gold" chainID="c7"/></chains></PDante>
"""
STANDOFF = f"""<dalidoc><p><s><W id="w0">A</W><W id="w1">fox</W><W id="w2">met</W>
<W id="w3">Tom</W></s><s><W id="w4">They</W><W id="w5">ran</W></s></p>
<nh head="w4..w4"><am id="am3" span="w4..w4"/></nh>
<nh head="w1..w1"><am id="am1" span="w0..w1"/></nh>
<nh head="w3..w3"><am id="am2" span="w3..w3"/></nh>{JUDGMENTS.replace("@", "am")}</dalidoc>"""
INLINE = f"""<gnomedoc><p><s><ne id="ne1"><W>A</W><nphead><W>fox</W></nphead></ne><W>met</W>
<ne id="ne2"><nphead><W>Tom</W></nphead></ne></s><s><ne id="ne3"><nphead><W>They</W></nphead></ne>
<W>ran</W>{JUDGMENTS.replace("@", "ne")}</s></p></gnomedoc>"""


def read(xml, name="fox-game.xml"):
    return load(Upload(name, xml.encode()))


@pytest.mark.parametrize(("xml", "prefix"), [(STANDOFF, "am"), (INLINE, "ne")], ids=["off", "in"])
def test_both_dialects_give_text_judgments_gold_and_comments(xml, prefix):
    corpus = read(xml)
    split = f"DO({prefix}1 {prefix}2)"
    document = corpus.documents.iloc[0]
    assert (document["document"], document["sentences"]) == ("fox", [0, 4])
    assert " ".join(document["tokens"]) == "A fox met Tom They ran"
    assert corpus.markables.drop(columns="document").to_numpy().tolist() == [
        [f"{prefix}1", 0, 1, 1, 1, "A fox", False],
        [f"{prefix}2", 3, 3, 3, 3, "Tom", True],
        [f"{prefix}3", 4, 4, 4, 4, "They", False],
    ]
    assert corpus.judgments[["annotator", "mode", "label", "agree"]].to_numpy().tolist() == [
        ["ann", "annotation", "DN", True],
        ["ann", "annotation", split, True],
        ["bob", "validation", f"DO({prefix}1)", False],
    ]
    first = corpus.judgments.loc[0, ["time", "seconds", "rating"]]
    assert first.tolist() == [pd.Timestamp("2010-02-09 09:43:47"), 4, 80]
    assert corpus.gold[["label", "chain", "others"]].to_numpy().tolist() == [[split, "c7", "NR"]]
    comments = corpus.comments[["item", "annotator", "kind", "text"]]
    assert comments.to_numpy().tolist() == [[0, "bob", "ambiguous", "Which fox?"]]
    assert "skips_not_read" in codes(corpus)


def test_the_busiest_expert_comes_first_and_the_other_fills_in():
    def expert(user, kind):
        return f'<anchor mode="e" type="{kind}" favoured="y" user_id="{user}"/>'

    xml = STANDOFF.replace("<skip", expert("e2", "DN") + expert("e9", "PR") + "<skip")
    xml = xml.replace('"hidden"/>', f'"hidden">{expert("e1", "NR")}</PDante>')
    assert read(xml).gold["label"].tolist() == ["DN", "NR", "DO(am1 am2)"]


def test_the_dtd_that_a_file_names_is_never_opened(tmp_path):
    dtd = tmp_path / "masxml.dtd"
    dtd.write_text("<!ELEMENT this would stop any parser that read it")
    assert len(read(f'<!DOCTYPE dalidoc SYSTEM "{dtd}">{STANDOFF}').judgments) == 3


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY word "fox">]',
        '[<!ENTITY word SYSTEM "FOLDER/word.txt">]',
        '[<!ENTITY % more SYSTEM "FOLDER/word.dtd"> %more;]',
        'SYSTEM "FOLDER/word.dtd"',
    ],
)
def test_entities_are_refused_not_expanded(doctype, tmp_path):
    (tmp_path / "word.txt").write_text("fox")
    (tmp_path / "word.dtd").write_text('<!ENTITY word "fox">')
    xml = f"<!DOCTYPE dalidoc {doctype.replace('FOLDER', str(tmp_path))}>{STANDOFF}"
    with pytest.raises(InputError, match="never expanded"):
        read(xml.replace(">fox<", ">&word;<"))


def test_accents_are_composed():
    assert read(STANDOFF.replace("Tom", "Zoe\u0308")).markables["text"][1] == "Zo\xeb"


def test_character_references_are_text():
    assert read(STANDOFF.replace("Tom", "T&amp;&#233;")).markables["text"][1] == "T&é"


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("Tom</W>", "Tom</X>", 2, "not well formed"),
        ("w0..w1", "w0..w99", 4, "not a run"),
        ('mode="v"', 'mode="x"', 13, "not understood"),
        ('agree="n" user_id="bob"', 'agr="3"', 13, "older export"),
        ('mode="v" type="DO"', 'mode="v" type="XX"', 13, "not anaphoric"),
    ],
)
def test_a_fault_is_reported_at_its_line(right, wrong, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(STANDOFF.replace(right, wrong))
    assert (caught.value.source, caught.value.line) == ("fox-game.xml", line)
    assert caught.value.remedy


def test_lines_stay_true_in_a_long_file():
    corpus = read(STANDOFF.replace("<p>", "\n" * 70_000 + "<p>"))
    assert corpus.judgments["line"].tolist()[1:] == [70_012, 70_013]


def test_a_copy_counts_once_and_another_version_is_refused():
    original = Upload("fox-game.xml", STANDOFF.encode())
    corpus = load(original, Upload("copy.xml", original.content))
    assert len(corpus.judgments) == 3
    assert said(corpus, "copy_skipped").startswith("copy.xml")
    with pytest.raises(InputError, match="Another version"):
        load(original, Upload(original.name, original.content.replace(b"bob", b"eve")))


def test_a_release_folder_gives_its_game_files_with_subset_and_genre(tmp_path):
    files = {"masxml/fox-game.xml": INLINE, "conll/fox.conll": "#begin document", "src/fox": "A"}
    files["masxml/masxmlpd.dtd"] = "<!ELEMENT gnomedoc (p)*>"
    for name, content in files.items():
        path = tmp_path / "gold" / "wiki" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    documents = load(tmp_path).documents[["document", "subset", "genre"]]
    assert documents.to_numpy().tolist() == [["fox", "gold", "wiki"]]
