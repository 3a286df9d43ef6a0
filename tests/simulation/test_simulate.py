import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmpa_core import InputError
from cmpa_core.api.simulating import simulate


@pytest.fixture(scope="module")
def anaphora():
    return simulate(markables=4000, annotators=300)


@pytest.fixture(scope="module")
def classification():
    return simulate(markables=4000, annotators=300, classes=4)


def annotations_with_truth(simulation):
    corpus = simulation.corpus
    rows = corpus.judgments.query("mode == 'annotation'").astype({"label": str, "annotator": str})
    truth = corpus.gold.set_index("item")["label"]
    return rows.assign(truth=rows["item"].map(truth)).merge(simulation.annotators, on="annotator")


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    markables=st.integers(1, 300),
    annotators=st.integers(1, 40),
    each=st.integers(1, 12),
    classes=st.none() | st.integers(2, 30),
)
def test_any_size_gives_gold_and_annotations_and_nobody_judges_twice(
    markables, annotators, each, classes
):
    simulation = simulate(
        markables=markables, annotators=annotators, annotations_per_markable=each, classes=classes
    )
    corpus = simulation.corpus
    per_markable = corpus.judgments.query("mode == 'annotation'").groupby("item").size()
    assert per_markable.tolist() == [min(each, annotators)] * markables
    assert len(corpus.gold) == markables
    assert corpus.anaphoric == corpus.has_text == (classes is None)
    assert not corpus.judgments.duplicated(["item", "annotator"]).any()
    assert len(simulation.annotators) == annotators
    assert corpus.receipt.kept == len(corpus.judgments)


def test_the_seed_decides_everything():
    first, again, other = (simulate(markables=50, annotators=20, seed=seed) for seed in (1, 1, 2))
    assert first.corpus.digest == again.corpus.digest != other.corpus.digest


@pytest.mark.parametrize("kind", ["anaphora", "classification"])
def test_annotators_are_right_as_often_as_planted(kind, request):
    simulation = request.getfixturevalue(kind)
    rows = annotations_with_truth(simulation)
    true_class = rows["truth"].str[:2] if simulation.corpus.anaphoric else rows["truth"]
    for (name, _), group in rows.groupby([true_class, "community"]):
        chance = group[f"accuracy_{name}"]
        right = (group["label"] == group["truth"]).sum()
        assert abs(right - chance.sum()) < 1 + 4 * np.sqrt((chance * (1 - chance)).sum())


def test_spammers_give_one_answer_or_any(classification):
    rows = annotations_with_truth(classification).query("spammer")
    shares = pd.crosstab(rows["community"], rows["label"], normalize="index")
    assert list(shares.index) == ["constant", "random"]
    assert shares.loc["constant", "class-1"] > 0.97
    assert shares.loc["random"].to_numpy() == pytest.approx(0.25, abs=0.06)


def test_the_busiest_tenth_do_half_of_the_work(anaphora):
    counted = anaphora.corpus.judgments["annotator"].astype(str).value_counts()
    planted = anaphora.annotators.set_index("annotator")["judgments"]
    assert planted[planted > 0].to_dict() == counted.to_dict()
    assert counted.head(30).sum() > 0.45 * counted.sum()


def test_exactly_the_disputed_labels_are_validated_after_their_annotation(anaphora):
    annotations, validations = (rows for _, rows in anaphora.corpus.judgments.groupby("mode"))
    disputed = annotations[annotations.groupby("item")["label"].transform("nunique") > 1]
    pairs = [set(zip(r["item"], r["label"], strict=True)) for r in (disputed, validations)]
    assert pairs[0] == pairs[1]
    last_annotation = annotations.groupby("item")["time"].max()
    assert (validations["time"] >= validations["item"].map(last_annotation)).all()


def test_validations_can_be_left_out():
    corpus = simulate(markables=50, annotators=20, validations=False).corpus
    assert set(corpus.judgments["mode"]) == {"annotation"}


def test_links_point_back_and_gold_links_stay_in_their_chain(anaphora):
    corpus = anaphora.corpus

    def links(table):
        rows = table[table["label"].str.startswith("DO")]
        return rows, corpus.find_items(rows.assign(markable=rows["label"].str[3:-1]))

    rows, antecedents = links(corpus.judgments)
    assert ((antecedents >= 0) & (antecedents < rows["item"])).all()
    rows, antecedents = links(corpus.gold)
    assert corpus.gold["chain"][antecedents].tolist() == rows["chain"].tolist()


def test_spans_cover_the_markables_words(anaphora):
    tokens = anaphora.corpus.documents.set_index("document")["tokens"]
    for markable in anaphora.corpus.markables.itertuples():
        assert tokens[markable.document][markable.start : markable.end + 1] == markable.text.split()


@pytest.mark.parametrize(
    ("name", "value"), [("markables", 0), ("annotators", 0), ("classes", 1), ("seed", -1)]
)
def test_an_impossible_size_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"{name} = {value}"):
        simulate(**{"markables": 5, "annotators": 5, name: value})
