import json

import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.api.questions import every_kind, question_from
from cmpa_core.corpus import Question, RawCorpus, build_corpus
from cmpa_core.corpus.kind import LabelKind
from cmpa_core.kinds import KINDS

TOY = """
from dataclasses import dataclass

from cmpa_core.corpus.kind import LabelKind


@dataclass(frozen=True)
class Toy(LabelKind):
    name = "toy"

    def plain_readings(self, classes):
        return ["yes", "no", "unsure"]


LABELS = Toy
"""


def table(*labels):
    items = [f"m{number}" for number in range(len(labels))]
    return pd.DataFrame({"markable": items, "annotator": "ann", "label": labels})


@pytest.mark.parametrize(
    ("labels", "options", "kind"),
    [
        (["cat", "dog"], {}, "class"),
        (["cat", "dog"], {"label_type": "class"}, "class"),
        (["DN", "DO(m0)"], {}, "anaphora"),
        (["DN", "DO(m0)"], {"label_type": "class"}, "anaphora"),
        (["DN", "NR"], {"label_type": "anaphora"}, "anaphora"),
        (["cat;dog", "cat"], {"separator": ";"}, "multi"),
        (["low", "high"], {"scale": "low,fair,high"}, "rating"),
        (["1", "4"], {"label_type": "rating"}, "rating"),
    ],
)
def test_a_stored_question_builds_the_same_corpus(labels, options, kind):
    corpus = cmpa.load(table(*labels), **options)
    (question,) = corpus.questions
    stored = json.loads(json.dumps(question.to_dict()))
    again = build_corpus(RawCorpus(corpus.judgments, receipt=corpus.receipt), question_from(stored))
    assert corpus.kind.name == kind
    assert again.questions == corpus.questions
    assert again.digest == corpus.digest


def test_a_stored_kind_is_not_guessed_again():
    (question,) = cmpa.load(table("DN", "NR")).questions
    later = build_corpus(RawCorpus(table("DN", "DO(m0)")), question_from(question.to_dict()))
    assert not later.anaphoric


def test_a_corpus_is_narrowed_by_the_name_of_its_question():
    corpus = cmpa.load(table("cat", "dog").assign(question="Which pet?"))
    assert [question.name for question in corpus.questions] == ["Which pet?"]
    assert corpus.only("Which pet?").digest == corpus.digest
    with pytest.raises(KeyError):
        corpus.only("Which colour?")


@pytest.mark.parametrize("kind", every_kind(), ids=lambda kind: kind.name)
def test_items_can_exist_before_any_judgment(kind):
    raw = RawCorpus(markables=pd.DataFrame({"markable": ["m2", "m1"], "text": ["two", "one"]}))
    corpus = build_corpus(raw, Question(kind), unjudged=True)
    assert corpus.markables["text"].tolist() == ["one", "two"]
    assert corpus.judgments.empty
    with pytest.raises(cmpa.InputError, match="no usable annotations"):
        build_corpus(raw, Question(kind))


@pytest.mark.parametrize("label_type", KINDS)
def test_a_table_without_rows_is_refused(label_type, tmp_path):
    (tmp_path / "empty.csv").write_text("item,annotator,label\n")
    with pytest.raises(cmpa.InputError, match="no usable annotations"):
        cmpa.load(tmp_path / "empty.csv", label_type=label_type)


def test_a_kind_with_only_labels_loads_and_simulates(tmp_path, monkeypatch):
    (tmp_path / "toy_kind").mkdir()
    (tmp_path / "toy_kind" / "labels.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(KINDS, "toy", "toy_kind")
    assert cmpa.load(table("yes", "no"), label_type="toy").kind.name == "toy"
    made = cmpa.simulate(markables=50, annotators=9, label_type="toy").corpus
    assert made.kind.name == "toy"
    assert set(made.judgments["label"]) == {"yes", "no", "unsure"}


def test_gold_that_a_kind_cannot_spell_is_refused():
    class YesOrNo(LabelKind):
        def spell(self, labels, known):
            return labels.where(labels.isin(["yes", "no"]), "")

    gold = pd.DataFrame({"label": ["yes", "", "maybe"], "source": "gold.csv", "line": [2, 3, 4]})
    with pytest.raises(cmpa.InputError) as refusal:
        YesOrNo().parse_gold(gold, pd.Index(["yes", "no"]))
    assert refusal.value.line == 4
