"""The expected figures are those of the Universal Anaphora scorer's own tests of plurals."""

import numpy as np
import pytest

import cmpa_core as cmpa
from cmpa_core.evaluation.gold import rows_of
from cmpa_core.exports.formats import FORMATS
from cmpa_core.kinds.anaphora.formats.chainfiles import conll2012, conllua
from cmpa_core.kinds.anaphora.metrics import ABSENT, METRICS, coreference_scores
from cmpa_core.review.curation import Curation
from tests.kinds.anaphora.formats.teams import conll, folder_of, marked

ONE, TWO = "ab cd e fg=ac", "ab cd e fg=ac h=ae"
CASES = [  # key, response, then recall and precision by MUC, B-cubed, CEAF-e and LEA
    (ONE, "ab cd e fg=bd", [1] * 8),
    (ONE, "ab cd e f=ac g=bc", [1] * 8),
    (ONE, "ab cd e fg", [3 / 4, 1, 19 / 24, 1, 0.95, 0.95, 6 / 8, 1]),
    (ONE, "ab cd e fg=ace", [1, 11 / 12, 1, 0.95167, 0.98333, 0.98333, 1, 0.95]),
    (ONE, "ab cd e fg=ae", [7 / 8, 7 / 8, 0.88542, 0.9213, 0.95833, 0.95833, 7 / 8, 11 / 12]),
    (ONE, "ab c e fg=ac", [5 / 8, 5 / 6, 0.72461, 1, 0.90278, 0.90278, 5 / 8, 16 / 21]),
    (ONE, "ab cde fg=ac", [1, 11 / 15, 1, 0.75463, 0.69167, 0.92222, 7 / 8, 0.65]),
    (ONE, "ab cd e f=ac g=bce", [3 / 4, 3 / 4, 5 / 6, 5 / 6, 0.95, 0.76, 6 / 8, 7 / 9]),
    (ONE, "ab cd e fg=ab", [7 / 8, 1, 0.88542, 1, 0.97222, 0.97222, 7 / 8, 1]),
    (TWO, "ab cd e fg=ac h=ace", [1, 14 / 15, 1, 0.928, 0.98, 0.98, 1, 0.92]),
    (TWO, "ab cd e fg=ac h=fe", [1, 14 / 15, 1, 0.928, 0.98, 0.98, 1, 0.92]),
    (TWO, "ab cd e fgh=ac", [0.8, 0.8, 0.85, 7.5 / 9, 0.77143, 0.96429, 0.8, 7 / 9]),
]
TEXT = "Ann Bob Cy Di they them"
SPANS = [[(0, 0)], [(1, 1)], [(2, 2)], [(3, 3)], [(4, 4), (5, 5)]]


def side(spelled):
    """`fg=ac` is an entity of the mentions f and g, made of the entities of a and c."""
    entities = [each.partition("=") for each in spelled.split()]
    entity = {mention: at for at, (own, _, _) in enumerate(entities) for mention in own}
    sets = {at: {entity[each] for each in of} for at, (_, _, of) in enumerate(entities) if of}
    return np.array([entity.get(mention, ABSENT) for mention in "abcdefgh"]), sets


@pytest.mark.parametrize(("key", "response", "expected"), CASES)
def test_sets_earn_part_credit(key, response, expected):
    (key, wanted), (response, given) = side(key), side(response)
    table = coreference_scores(key, response, sets=(wanted, given)).set_index("metric")
    found = table.loc[list(METRICS), ["recall", "precision"]].to_numpy().ravel()
    assert found == pytest.approx(expected, abs=1e-4)


def both_scores(folder, key, answer, export):
    """Check that a fit and its export score alike, and give the evaluation and its CoNLL score."""
    folder_of(folder, {"key.conll": key} | {f"team/{name}.conll": answer for name in "abc"})
    evaluation = cmpa.evaluate(cmpa.load(folder / "team", gold=folder / "key.conll"))
    written = FORMATS[export].render(Curation(evaluation.analyses["community"])).content
    (folder / "export").write_bytes(written)
    chains = rows_of(evaluation.chains, "community").query("metric != 'conll_shared'")
    for kept in (False, True):
        official = cmpa.score(folder / "key.conll", folder / "export", singletons=kept)
        own = chains[chains["singletons"] == kept]
        assert list(own["f1"]) == pytest.approx(list(official["f1"]))
    return evaluation, official.set_index("metric")["f1"]["conll"]


@pytest.mark.parametrize(("module", "expected"), [(conllua, 0.7317), (conll2012, 1)])
def test_the_wrong_members_cost_if_the_key_can_name_any(tmp_path, module, expected):
    key = module.write([marked(SPANS, TEXT, sets={"4": ["0", "1"]})]).text
    answer = conllua.write([marked(SPANS, TEXT, sets={"4": ["2", "3"]})]).text
    assert both_scores(tmp_path, key, answer, "conll-ua")[1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("swapped", [False, True])
def test_mentions_that_one_side_lacks_count_in_the_headline(tmp_path, swapped):
    few, many = conll([[(0, 0), (2, 2)]]), conll([[(0, 0), (2, 2)], [(4, 4), (6, 6)]])
    evaluation, score = both_scores(tmp_path, *((few, many) if swapped else (many, few)), "corefud")
    assert score == pytest.approx(2 / 3)
    found = evaluation.finding("chains", "community")
    assert found.code == "chain_scores_with_other_mentions"
    assert "66.7%" in found.text and "100.0%" in found.text
