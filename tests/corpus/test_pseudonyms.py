from dataclasses import replace

import pandas as pd

import cmpa_core as cmpa
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.pseudonyms import pseudonymised


def test_no_real_id_or_file_name_is_left(real_corpus):
    masked = pseudonymised(real_corpus)
    real = {*real_corpus.judgments["annotator"], *real_corpus.comments["annotator"]} - {""}
    real |= {source.name for source in real_corpus.receipt.sources}
    real |= {source.name.removesuffix("-game.xml") for source in real_corpus.receipt.sources}
    tables = (masked.judgments, masked.comments, masked.gold, masked.receipt.left_out())
    tables += (masked.documents, masked.markables)
    written = "".join(table.to_csv() for table in tables) + str(masked.receipt.to_dict())
    assert len(real) > 68
    assert [name for name in real if name in written] == []


def test_everyone_keeps_their_own_judgments_in_a_new_order():
    names = [f"w{number:04}" for number in range(1500)]
    corpus = cmpa.load(pd.DataFrame({"item": "i", "annotator": names, "label": "x"}))
    masked = pseudonymised(corpus).judgments["annotator"]
    assert masked.nunique() == 1500
    assert masked.cat.categories.is_monotonic_increasing
    assert abs(masked.cat.codes.corr(corpus.judgments["annotator"].cat.codes)) < 0.1
    assert masked.equals(pseudonymised(corpus).judgments["annotator"])


def test_remarks_that_name_someone_go_and_others_stay(real_corpus):
    name = real_corpus.judgments["annotator"].iloc[0]
    naming, harmless = Finding("one", f"{name} has no file."), Finding("two", "All is well.")
    corpus = replace(
        real_corpus,
        comments=real_corpus.comments.head(2).assign(text=[f"ask {name.upper()}!", "unclear"]),
        receipt=replace(real_corpus.receipt, findings=(naming, harmless)),
    )
    masked = pseudonymised(corpus)
    assert list(masked.comments["text"]) == ["", "unclear"]
    assert masked.receipt.findings == (harmless,)


def test_numbered_documents_keep_their_labels(real_corpus, real_analysis):
    labels = cmpa.fit(pseudonymised(real_corpus)).labels
    assert list(labels["document"].unique()) == ["document 1", "document 2", "document 3"]
    assert labels[["markable", "label"]].equals(real_analysis.labels[["markable", "label"]])


def test_a_document_id_that_names_no_file_stays():
    rows = pd.DataFrame({"document": "fox", "item": "i", "annotator": ["a", "b"], "label": "x"})
    assert list(pseudonymised(cmpa.load(rows)).documents["document"]) == ["fox"]
