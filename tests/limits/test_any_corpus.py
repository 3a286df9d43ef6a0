"""Any corpus that loads can be fitted, and its numbers are numbers."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmpa_core import fit
from cmpa_core.kinds.anaphora.chains import model_chains
from tests.analysis.corpora import RECIPES, corpus_of

pytestmark = pytest.mark.filterwarnings("error", "ignore::cmpa_core.ConvergenceWarning")

LINKS = ["DN", "NR", "PR", "DO(m0)", "DO(m1)", "DO(m2)", "DO(nowhere)"]
LABELS = st.sampled_from([LINKS, ["a"], ["a", "b"], [f"c{at}" for at in range(25)]])


@st.composite
def corpora(draw):
    """A few people and markables, with repeats, stray validations, cycles and missing times."""
    judgment = st.tuples(
        st.integers(0, draw(st.integers(0, 12))),
        st.integers(0, draw(st.integers(0, 6))),
        st.sampled_from(draw(LABELS)),
    ).map(lambda row: "m{} p{} {}".format(*row))
    ending = st.sampled_from(["", "", "", " @1", " @2", " yes", " no"])
    others = draw(st.lists(st.tuples(judgment, ending).map("".join), max_size=80))
    return [draw(judgment), *others]


@pytest.mark.parametrize("recipe", RECIPES)
@settings(max_examples=12)
@given(lines=corpora(), repeats=st.sampled_from(["last", "all"]), cap=st.sampled_from([None, 2]))
def test_a_fit_has_no_nan(recipe, lines, repeats, cap):
    analysis = fit(corpus_of(*lines), **RECIPES[recipe], repeats=repeats, max_workload=cap)
    tables = [analysis.labels, analysis.candidates, analysis.communities]
    for table in tables + [analysis.abilities] * (recipe != "majority"):
        assert np.isfinite(table.select_dtypes("number").to_numpy(float)).all()
    assert analysis.candidates["probability"].between(0, 1).all()
    people = analysis.annotators
    assert people["accuracy"].between(0, 1).equals(people["annotations"] > 0)
    assert len(model_chains(analysis.estimate).chain) == len(analysis.corpus.markables)
    json.dumps(analysis.summary(), allow_nan=False)
