from tests.kinds.anaphora.formats.teams import CAREFUL, HASTY, conll, folder_of

TEAM = {"ann.conll": conll(CAREFUL), "bob.conll": conll(CAREFUL), "cy.conll": conll(HASTY)}


def test_chains_are_fitted_and_scored_against_gold_chains(cmpa, tmp_path):
    folder_of(tmp_path / "team", TEAM)
    folder_of(tmp_path, {"key.conll": conll(CAREFUL)})
    run = cmpa("fit team --gold key.conll --model majority --out results")
    assert "Markables: 5, annotators: 3, judgments: 14" in run.out
    assert "100.0% of 5" in run.out


def test_a_broken_file_is_named_with_the_flag_that_skips_it(cmpa, tmp_path):
    folder_of(tmp_path / "team", TEAM | {"dee.conll": "#begin document (fox)"})
    stopped = cmpa("fit team --out results")
    assert stopped.code == 2
    assert "dee.conll, line 1" in stopped.err and "--skip-broken" in stopped.err
    run = cmpa("fit team --out results --skip-broken")
    assert "annotators: 3" in run.out and "Left out as broken: dee.conll" in run.err
