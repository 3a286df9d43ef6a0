"""Each table, column, key and file that the manual lists exists."""

import json
import re

import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.cli import main
from tests.manual.reading import MANUAL, PAGES, listed, rows, section, spans

API = PAGES["docs/reference/api.md"]


def first_cells(table):
    return [name for row in table for name in listed(row[0])]


def assert_has(thing, names):
    assert names, "the manual no longer lists these here"
    assert [name for name in names if name not in thing] == []


@pytest.mark.parametrize("table", ["labels", "annotators"])
def test_the_main_tables(table, analysis):
    names = first_cells(rows(section(API, table.title()), "Column"))
    assert_has(getattr(analysis, table), names)


@pytest.mark.parametrize("table", ["candidates", "lookalikes", "abilities"])
def test_the_tables_that_have_a_paragraph(table, analysis):
    paragraph = re.search(rf"(?ms)^`{table}` has (.*?)\n\n", API)[1]
    assert_has(getattr(analysis, table), spans(paragraph))


@pytest.fixture(scope="module")
def two_schools():
    """Two teams that read every third item in different ways."""
    people = pd.DataFrame({"annotator": list("abcdefgh"), "team": ["north", "south"] * 4})
    answers = [
        (item, person, team if item % 3 == 0 else ["north", "south"][item % 2])
        for item in range(120)
        for person, team in people.itertuples(index=False)
    ]
    judgments = pd.DataFrame(answers, columns=["markable", "annotator", "label"])
    return cmpa.fit(cmpa.load(judgments, annotators=people))


@pytest.mark.parametrize(
    ("page", "owner"),
    [
        ("reference/api", "two_schools"),
        ("how-to/facts", "two_schools"),
        ("reference/evaluation", "evaluation"),
    ],
)
def test_the_lists_of_tables(page, owner, request):
    owner, table = (
        request.getfixturevalue(owner),
        rows(PAGES[f"docs/{page}.md"], "Table", "Columns"),
    )
    assert_has(dir(owner), first_cells(table))
    for names, columns, *_ in table:
        if shown := listed(columns):
            assert_has(getattr(owner, listed(names)[0]), shown)


def test_the_tables_and_keys_of_agreement(analysis):
    page = PAGES["docs/reference/agreement.md"]
    assert_has(dir(analysis.agreement), first_cells(rows(page, "Table")))
    assert_has(analysis.agreement.summary(), first_cells(rows(page, "Key")))


@pytest.mark.parametrize("table", ["labels", "annotators"])
def test_the_columns_of_ratings(table, ratings):
    names = first_cells(rows(PAGES["docs/kinds/ratings.md"], f"In `{table}.csv`"))
    assert_has(getattr(cmpa.fit(ratings), table), names)


def test_the_keys_of_a_summary(analysis, ratings):
    assert_has(analysis.summary() | cmpa.fit(ratings).summary(), first_cells(rows(API, "Key")))


def test_the_keys_of_a_comparison(project):
    names = first_cells(rows(PAGES["docs/how-to/machines.md"], "Key"))
    assert_has(cmpa.compare(project.corpus()).machines, names)


def test_the_keys_of_an_update(project, capsys):
    with pytest.raises(SystemExit):
        main(["update", "--project=pets", f"--workspace={project.folder.parent}", "--json"])
    names = first_cells(rows(PAGES["docs/reference/command.md"], "Key"))
    assert_has(json.loads(capsys.readouterr().out), names)


def test_the_files_of_a_fit(answers_file, tmp_path):
    with pytest.raises(SystemExit):
        main(["fit", str(answers_file), f"--out={tmp_path}"])
    first_sentence = section(PAGES["docs/reference/command.md"], "Fit").partition(":")[0]
    assert {path.name for path in tmp_path.iterdir()} == set(spans(first_sentence))


def test_each_format_writes_its_file(analysis, two_schools, tmp_path):
    table = rows(MANUAL, "`--format`", "File")
    assert len(table) > 5
    for formats, files, *_ in table:
        fitted = two_schools if "school" in formats else analysis
        cmpa.export(fitted, tmp_path, spans(formats))
        assert_has([path.name for path in tmp_path.iterdir()], spans(files))
    (columns,) = (row[2] for row in table if "`labels.csv`" in row[1])
    assert_has(pd.read_csv(tmp_path / "labels.csv"), listed(columns))


def test_the_lists_to_act_on(analysis, tmp_path):
    page = PAGES["docs/how-to/actions.md"]
    for_platforms = [row[0].strip("`") for row in rows(page, "`--format`")]
    cmpa.export(analysis, tmp_path, for_platforms)
    table = rows(page, "File", "Rows", "Columns")
    assert for_platforms and table
    for file, _, columns in table:
        (name,) = spans(file)
        cmpa.export(analysis, tmp_path, name.removesuffix(".csv"))
        assert_has(pd.read_csv(tmp_path / name), listed(columns))


def test_a_column_that_is_out_of_date_is_found(analysis):
    page = "| Column | Meaning |\n|---|---|\n| `label` (`a` or `b`), `certainty` | See `x` |\n"
    assert first_cells(rows(page, "Column")) == ["label", "certainty"]
    with pytest.raises(AssertionError, match="certainty"):
        assert_has(analysis.labels, first_cells(rows(page, "Column")))
    with pytest.raises(AssertionError, match="no longer"):
        assert_has(analysis.labels, first_cells(rows(page, "Field")))
