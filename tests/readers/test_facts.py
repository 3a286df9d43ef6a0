"""Facts about annotators, as people save them. Everyone here is made up."""

import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.readers import Upload
from tests.corpus.findings import codes, said

PEOPLE = [f"w{number:02}" for number in range(40)]
TEAMS = {person: "red" if number % 2 else "blue" for number, person in enumerate(PEOPLE)}
TABLE = pd.DataFrame({"annotator": PEOPLE, "team": TEAMS.values()})


def load(facts, people=PEOPLE, **reading):
    if isinstance(facts, str):
        facts = Upload("people.csv", facts.encode())
    judgments = pd.DataFrame({"item": "q", "annotator": people, "label": "yes"})
    return cmpa.load(judgments, annotators=facts, **reading)


@pytest.mark.parametrize(
    "facts",
    [
        TABLE,
        TABLE.set_index("annotator"),
        TABLE.to_csv(),
        TABLE.to_csv(index=False, sep=";"),
        "Our people\n\n" + TABLE.to_csv(index=False),
        TABLE.to_json(orient="records"),
        TABLE.rename(columns={"annotator": "Teilnehmer"}).iloc[::-1, ::-1],
        TABLE.assign(annotator=TABLE["annotator"].str.upper()),
        TABLE.assign(team=["Blue ", *TABLE["team"][1:]]),
        pd.concat([TABLE, TABLE]),
    ],
)
def test_every_way_of_saving_gives_the_same_teams(facts):
    assert load(facts).facts.to_dict() == {"team": TEAMS}


def test_the_layout_of_the_judgments_is_not_that_of_the_facts():
    sheet = pd.DataFrame({"item": ["q", "r"], **dict.fromkeys(PEOPLE, "yes")})
    corpus = cmpa.load(sheet, layout="wide", annotators=TABLE)
    assert corpus.facts["team"].to_dict() == TEAMS


def test_numbers_that_match_ids_by_accident_are_not_the_ids():
    table = pd.DataFrame({"age": [21, 22] * 20, "who": range(1, 41)})
    corpus = load(table.to_csv(), [f"{number:03}" for number in range(1, 41)][::-1])
    assert "'who'" in said(corpus, "facts_id_guessed")
    assert corpus.facts["age"].head(2).to_dict() == {"001": "21", "002": "22"}


def test_strangers_repeats_and_blanks_are_reported_and_unknown():
    corpus = load("worker,team\nw00,a\nw01,a\nw02,\nw03,N/A\nw04,a\nw04,b\nzed,a\n")
    assert corpus.facts["team"].to_dict() == {"w00": "a", "w01": "a"}
    assert "1, such as 'zed'" in said(corpus, "facts_strangers")
    assert "1, such as 'w04'" in said(corpus, "facts_repeated")
    assert ": 35" in said(corpus, "facts_missing")


def test_ages_are_banded_and_numbered_teams_are_not():
    ages = ["secret", *range(21, 60)]
    corpus = load(TABLE.assign(age=ages, team=[*range(1, 11)] * 4))
    assert list(corpus.facts["age"].cat.categories) == ["21–33", "34–46", "47–59"]
    assert list(corpus.facts["team"].cat.categories) == [str(n) for n in range(1, 11)]
    assert "1, such as 'secret'" in said(corpus, "facts_not_numbers")


@pytest.mark.parametrize(
    "spelled", ["1,0{}.5", "1.0{},5", "1 0{},5", "1.0{}5E+03", "\uff11\uff10{}.5"]
)
def test_numbers_are_banded_however_they_are_spelled(spelled):
    corpus = load(TABLE.assign(hours=[spelled.format(number) for number in range(10, 50)]))
    assert corpus.facts["hours"]["w00"] == "1010.5–1019.5"


def test_columns_that_identify_people_are_not_kept():
    table = TABLE.assign(
        FirstName=["Ada", "Bo"] * 20,
        contact=["a@example.org", "b@example.org"] * 20,
        motto=[f"saying {person}" for person in PEOPLE],
        badge=range(10**8, 10**8 + 40),
    )
    corpus = load(table)
    assert list(corpus.facts) == ["team"]
    assert ": 'FirstName', 'contact', 'motto', 'badge'" in said(corpus, "facts_personal")


def test_a_table_about_other_people_is_noted():
    corpus = load("annotator,team\nx,a\ny,a\n")
    assert corpus.facts.empty
    assert "facts_unmatched" in codes(corpus)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.to_csv(index=False, header=False), "no header"),
        ("annotator\nw00\n", "no facts"),
        ("annotator,team\n", "no facts"),
        (",".join(f"c{n}" for n in range(201)) + "\n" + "x," * 200 + "x", "limit of 200 columns"),
    ],
    ids=["headless", "ids alone", "no rows", "too wide"],
)
def test_an_unusable_table_is_refused(text, cause):
    with pytest.raises(cmpa.InputError, match=cause):
        load(text)
