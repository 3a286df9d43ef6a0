"""A release's MAS-XML is read back equal."""

import io
import re
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmpa_core import export, fit, load
from cmpa_core.api.questions import corpus_of
from cmpa_core.corpus import RawCorpus
from cmpa_core.kinds.anaphora.formats.masxml.writing import masxml_zip
from cmpa_core.readers import Upload

HOSTILE = [
    "<anchor mode='a'/> & \"x\" ]]> &amp; <!-- <!ENTITY",
    "a\r\nb\tc\x85d\u2028e",
    "a\0b\x1b[31m\uffff_x001B_ _x005F\x01",
    "_x001B_",
    "../../up",
    "C:\\x/.hidden",
    "שלום \u202e 🙂",
    "NA",
    "007",
]


def assert_equal(corpus, back):
    def judgments(each):
        rows = each.judgments.drop(columns=["source", "line"])
        rows = rows.astype(dict.fromkeys(rows.select_dtypes("category"), "str"))
        return rows.sort_values(list(rows), ignore_index=True)

    pd.testing.assert_frame_equal(judgments(back), judgments(corpus), check_exact=True)
    for name in ("documents", "markables", "gold", "comments"):
        pd.testing.assert_frame_equal(getattr(back, name), getattr(corpus, name), obj=name)


def made_of(text, *names):
    """A corpus with this text wherever one can stand, and a document under each name."""
    word = " ".join(text.split())
    parts = []
    for number, name in enumerate(names):
        tokens = [word, "saw", "it", str(number)]
        about = {"document": name, "title": word, "subset": text, "genre": text}
        markables = {"markable": ["ne1", "am1", text], "start": [0, 2, 3], "end": [0, 2, 3]}
        markables |= {"text": [word, "it", str(number)], "hidden": [False, False, True]}
        judgments = {
            "markable": ["am1", "am1", "am1", "am1", text],
            "annotator": ["ann", "ann", text, "bob", text],
            "label": ["PR(ne1)", "DO(ne1)", "DO(am1 ne1)", "DO(ne1)", "NR"],
            "validation": [False, False, False, True, False],
            "agree": [True, True, True, False, True],
            "time": pd.to_datetime(
                [None, None, "2024-01-02 03:04:05.678", "2024-01-02 00:00:00.0", None]
            ),
            "seconds": [0.1, None, 3, 1234.567, 0],
        }
        gold = {"markable": "am1", "label": "DO(ne1)", "chain": text, "others": "DN|DO(a|b)"}
        comment = {"markable": "ne1", "annotator": text, "kind": text, "text": text}
        layout = {"tokens": tokens, "sentences": [0, 1, 3], "paragraphs": [0, 3]}
        tables = {"markables": markables, "judgments": judgments, "gold": [gold]}
        tables |= {"comments": [comment], "documents": [about | layout]}
        frames = {key: pd.DataFrame(rows).assign(document=name) for key, rows in tables.items()}
        parts.append(RawCorpus(**frames, fixed_kind="anaphora"))
    return corpus_of(RawCorpus.merge(parts))


def read_back(corpus):
    return load(Upload("masxml.zip", masxml_zip(corpus)))


def test_a_release_of_the_real_documents(real_analysis, tmp_path):
    export(real_analysis, tmp_path)
    corpus, back = real_analysis.corpus, load(tmp_path / "masxml.zip")
    assert corpus.has_validations and len(corpus.comments) and corpus.markables["hidden"].any()
    assert_equal(corpus, back)
    assert fit(back).labels["label"].tolist() == real_analysis.labels["label"].tolist()


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_hostile_text(text):
    corpus = made_of(text, text, "Tale", "tale")
    assert_equal(corpus, read_back(corpus))
    files = zipfile.ZipFile(io.BytesIO(masxml_zip(corpus))).namelist()
    assert len({name.lower() for name in files}) == 3
    assert all(re.fullmatch(r"[\w-]+\.xml", name) for name in files)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.text("<>&\"' \n\r\t\0\x1f_x01B5F;#]é", max_size=12))
def test_any_text(text):
    corpus = made_of(f"a{text}z", "tale")
    assert_equal(corpus, read_back(corpus))


def test_someones_answers_keep_their_order():
    rows = read_back(made_of("x", "tale")).judgments
    assert rows["label"][rows["annotator"] == "ann"].tolist() == ["PR", "DO(ne1)"]
