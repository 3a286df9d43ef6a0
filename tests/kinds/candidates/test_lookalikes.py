import numpy as np
import pytest

from benchmarks.planting import plant
from cmpa_core import fit
from cmpa_core.analysis.annotators import partners_of
from cmpa_core.kinds.candidates.profile import shared_answers
from tests.analysis.corpora import corpus_of, crowd_lines

CROWD = crowd_lines(dict.fromkeys("abcdefghi", 0.95), items=90)
SLOPPY = crowd_lines({"x": 0.5}, items=90, seed=1)
COPY = [line.replace(" x ", " y ") for line in SLOPPY[:60]]


@pytest.mark.parametrize("settings", [{}, {"model": "majority"}, {"repeats": "all"}])
def test_a_copier_is_paired_with_their_source(settings):
    analysis = fit(corpus_of(*CROWD, *SLOPPY, *COPY, *COPY[:9]), **settings)
    wrong = {f"m{i}" for i, line in enumerate(COPY) if not line.endswith(f"c{i % 3}")}
    ((*pair, expected),) = analysis.lookalikes.to_numpy().tolist()
    assert pair == ["x", "y", 60, 60, len(wrong)]
    assert 0 < expected < len(wrong) / 2
    assert set(shared_answers(analysis, "y", "x")["markable"]) == wrong
    assert partners_of(analysis, "y")["partner"].tolist() == ["x"]


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(lambda i: 0, id="the same constant answer"),
        pytest.param(lambda i: i % 3 % 2, id="the same blind spot for a class"),
    ],
)
def test_a_shared_bias_is_no_collusion(answer):
    lines = [f"m{i} {name} c{answer(i)}" for i in range(90) for name in "xy"]
    assert fit(corpus_of(*CROWD, *lines)).lookalikes.empty


def test_only_the_planted_pair_is_found_in_the_real_documents(real_corpus):
    corpus, kinds = plant(
        real_corpus, ["colluding", "nearest", "nearest"], 50, np.random.default_rng(0)
    )
    pairs = fit(corpus).lookalikes[["annotator", "partner"]]
    assert pairs.to_numpy().tolist() == [kinds.index[kinds == "colluding"].tolist()]
