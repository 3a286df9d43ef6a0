import re
from pathlib import Path

import pytest

import cmpa_core
from cmpa_core import ConvergenceWarning, InputError, Settings, fit, load
from tests.analysis.corpora import (
    RECIPES,
    assert_same_tables,
    corpus_of,
    crowd_lines,
    table_of,
    tables_of,
    warning_codes,
)

LINES = crowd_lines({"a": 0.9, "b": 0.8, "c": 0.7, "d": 0.6, "e": 0}, items=40)
LINES += [f"m{i} val c1 {'yes' if i % 3 == 1 else 'no'}" for i in range(40)]
MANUAL = Path(__file__).parents[2] / "docs/reference/api.md"


@pytest.mark.parametrize("settings", [*RECIPES.values(), {"max_workload": 7}], ids=str)
def test_row_order_changes_nothing(settings):
    table = table_of(*LINES)
    shuffled = table.sample(frac=1, random_state=0)
    assert_same_tables(fit(load(shuffled), **settings), fit(load(table), **settings))


@pytest.mark.parametrize("recipe", RECIPES)
def test_even_wrong_gold_changes_nothing(recipe):
    misled = fit(load(table_of(*LINES).assign(gold="unseen")), **RECIPES[recipe])
    assert_same_tables(misled, fit(corpus_of(*LINES), **RECIPES[recipe]))
    assert misled.summary()["accuracy"] == 0


@pytest.mark.parametrize("model", ["mpa", "community"])
def test_a_fit_that_is_cut_short_warns(model):
    with pytest.warns(ConvergenceWarning, match="after 2 sweeps"):
        analysis = fit(corpus_of(*LINES), model=model, max_sweeps=2)
    summary = analysis.summary()
    assert (summary["converged"], summary["sweeps"]) == (False, 2)
    assert warning_codes(analysis)[0] == "not_converged"


@pytest.mark.parametrize("recipe", RECIPES)
def test_progress_runs_from_0_to_1(recipe):
    shares = []
    fit(corpus_of(*LINES), progress=lambda stage, done: shares.append(done), **RECIPES[recipe])
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_keywords_change_the_settings():
    analysis = fit(corpus_of(*LINES), Settings(seed=3), model="mpa")
    assert analysis.settings == Settings(seed=3, model="mpa")
    with pytest.raises(InputError, match="Choose one of"):
        fit(analysis.corpus, model="best")


def test_changing_a_table_changes_only_a_copy():
    analysis = fit(corpus_of(*LINES))
    for table in tables_of(analysis).values():
        table.iloc[:, -1] = table.iloc[::-1, -1].to_numpy()
        table["extra"] = 1
    assert_same_tables(analysis, fit(analysis.corpus))


def test_the_example_in_the_manual_prints_what_the_manual_says(capsys):
    code, output = re.findall(r"```(?:python|text)\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[:2]
    exec(code, {})
    assert capsys.readouterr().out == output


def test_the_manual_names_every_export_and_column():
    manual = MANUAL.read_text("utf-8")
    analysis = fit(load(table_of(*LINES).assign(gold="c0")))
    summary = analysis.summary()
    columns = [name for table in tables_of(analysis).values() for name in table]
    names = [*cmpa_core.__all__, *columns, *summary, *summary["settings"]]
    assert [name for name in names if not re.search(rf"`{name}[`(]", manual)] == []
