"""What shared code makes of an estimate that says only what it must, and that all are cached."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.analysis.encoding import encode
from cmpa_core.analysis.estimate import Chances, Estimate
from cmpa_core.analysis.spam.flags import Evidence, Suspicion, flag_table
from cmpa_core.project.packing import pack, unpack
from cmpa_core.review.queue import Filters, review_queue
from tests.analysis.corpora import corpus_of


def evidence(*log_odds, **suspicion):
    people = len(log_odds)
    return Evidence(
        suspicions={"ignores": Suspicion(np.array(log_odds, float), "random", **suspicion)},
        informedness=np.zeros(people),
        telling=np.ones(people, bool),
        weak=np.zeros(people, bool),
        reasons=lambda flagged: [f"is {flag}" for flag in flagged.flag],
    )


class Votes(Estimate):
    @property
    def chances(self):
        return Chances(*[self.encoding.decisions.shares] * 3)

    def evidence(self):
        return evidence(-np.inf, -np.inf, 9)


def test_two_methods_are_enough_for_every_public_table():
    corpus = corpus_of("m1 a yes", "m1 b yes", "m1 c no", "m2 a no", "m2 c no")
    usual = cmpa.fit(corpus)
    analysis = replace(
        usual, estimate=Votes(corpus, usual.settings, encode(corpus, usual.settings))
    )
    for name in ("labels", "candidates", "annotators", "abilities", "communities", "lookalikes"):
        assert list(getattr(analysis, name)) == list(getattr(usual, name))
    assert analysis.labels["label"].tolist() == ["yes", "no"]
    assert analysis.annotators["flag"].tolist() == ["ok", "ok", "spammer"]
    assert analysis.annotators["accuracy"].isna().all()
    assert len(analysis.abilities) == 6 and analysis.abilities["sensitivity"].isna().all()
    assert analysis.schools.empty and analysis.ambiguous().empty
    assert analysis.summary()["warnings"] == []
    assert cmpa.plan_batch(analysis, 1)["markable"].tolist() == ["m1"]
    kinds = review_queue(cmpa.Curation(analysis), 0.5, Filters()).kinds
    assert {kind: slots.sum() for kind, slots in kinds.items()} == {
        "contested": 0,
        "few": 1,
    }


@pytest.mark.parametrize(
    ("suspicion", "flags"),
    [
        ({}, ["ok", "ok", "spammer"]),
        ({"watch": True}, ["ok", "watch", "spammer"]),
        ({"watch": True, "inconclusive": True}, ["ok", "watch", "watch"]),
    ],
)
def test_the_odds_decide_the_flag(suspicion, flags):
    table = flag_table(evidence(-1, 1, 3, **suspicion), "normal")
    assert table["flag"].tolist() == flags
    assert table["reason"].tolist() == [f"is {flag}" for flag in flags]


def test_the_first_suspicion_names_the_kind_and_a_short_record_clears_nobody():
    first, second = (
        Suspicion(np.array([3.0, 0, 0]), "went_bad"),
        Suspicion(np.array([9.0, 9, 0]), "random"),
    )
    both = replace(
        evidence(0, 0, 0), suspicions={"a": first, "b": second}, telling=np.zeros(3, bool)
    )
    table = flag_table(both, "normal")
    assert table["kind"].tolist() == ["went_bad", "random", ""]
    assert table["flag"].tolist() == ["spammer", "spammer", "too_little_data"]


@pytest.mark.parametrize(
    "kind", [{}, {"classes": 3}, {"classes": 3, "label_type": "multi"}, {"label_type": "rating"}]
)
def test_every_kind_of_estimate_comes_back_from_the_cache(kind):
    corpus = cmpa.simulate(markables=40, annotators=8, **kind).corpus
    analysis, file = cmpa.fit(corpus), io.BytesIO()
    pack(analysis, file, [corpus])
    back = unpack(file, [corpus])
    assert type(back.estimate) is type(analysis.estimate)
    pd.testing.assert_frame_equal(back.labels, analysis.labels)
    pd.testing.assert_frame_equal(back.annotators, analysis.annotators)
