import shutil
from collections import Counter

import pandas as pd
import pytest

from cmpa_core.api.loading import load
from cmpa_core.core.errors import InputError
from tests.corpus.findings import codes


@pytest.fixture
def visible(real_corpus):
    judgments = real_corpus.judgments
    return judgments[~real_corpus.markables["hidden"].to_numpy()[judgments["item"]]]


def test_the_counts_of_the_three_documents(real_corpus, visible):
    annotations = visible[visible["mode"] == "annotation"]
    validations = visible[visible["mode"] == "validation"]
    assert real_corpus.markables["hidden"].value_counts().to_dict() == {False: 929, True: 42}
    assert (annotations["annotator"].nunique(), visible["annotator"].nunique()) == (67, 68)
    assert (len(annotations), len(validations)) == (12_031, 7_857)
    assert len(annotations.drop_duplicates(["item", "annotator"])) == 5_610
    assert len(validations.drop_duplicates(["item", "annotator", "label"])) == 5_231
    assert (real_corpus.gold["label"] != "").sum() == 914
    assert real_corpus.receipt.kept == len(real_corpus.judgments)


def test_labels_and_gold_match_the_same_data_in_the_authors_layout(
    shared_data, real_corpus, visible
):
    def pairs(table):
        ids = table[["markable", "label"]].astype("str").replace(r"\w+\.ne", "am", regex=True)
        return Counter(ids.itertuples(index=False, name=None))

    table = load(shared_data / "reference" / "annotations.csv")
    annotations = visible[visible["mode"] == "annotation"].sort_values("time", kind="stable")
    last = annotations.drop_duplicates(["item", "annotator"], keep="last")
    assert pairs(last) == pairs(table.judgments)
    assert len(table.gold) == 913
    assert pairs(table.gold) < pairs(real_corpus.gold)


def test_unix_times_among_the_durations_become_unknown(real_corpus):
    assert real_corpus.judgments["seconds"].max() < 10**8
    assert "impossible_durations" in codes(real_corpus)


def test_a_zip_gives_the_corpus_of_its_folder(shared_data, real_corpus, tmp_path):
    archive = shutil.make_archive(tmp_path / "pd", "zip", shared_data / "phrase-detectives")
    assert load(archive).digest == real_corpus.digest


def test_the_inline_sample_is_refused_for_having_no_judgments(shared_data):
    with pytest.raises(InputError, match="without judgments"):
        load(shared_data / "phrase-detectives-inline")


def test_every_crowd_set_is_read_whole(shared_data):
    tables = sorted(shared_data.glob("crowd/*/labels.csv"))
    assert len(tables) == 13
    for path in tables:
        corpus = load(path.parent)
        expected = pd.read_csv(path, dtype=str, keep_default_na=False)
        gold = pd.read_csv(path.with_name("gold.csv"), dtype=str)
        assert corpus.judgments["label"].tolist() == expected["label"].tolist()
        assert len(corpus.gold) == gold["task"].isin(expected["task"]).sum()
        assert (corpus.markables["text"] != "").any() == path.with_name("text.csv").exists()
