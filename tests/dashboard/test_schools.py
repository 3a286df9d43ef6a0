"""The Communities page shows schools only where there are any."""

from tests.analysis.corpora import corpus_of, crowd_lines, two_schools_lines


def tables_with(app, column):
    return [each.value for each in app.dataframe if column in each.value]


def test_the_schools_are_shown_with_their_items_and_members(open_page):
    app = open_page("communities", corpus_of(*two_schools_lines()), school="2", tab="Schools")
    (parting,) = tables_with(app, "answer_1")
    assert len(parting) == 20
    assert set(parting.loc[0, ["answer_1", "answer_2"]]) == {"yes (3 of 3)", "no (3 of 3)"}
    assert len(tables_with(app, "standing")[0]) == 3
    assert any(each.value.startswith("20 items, the clearest first") for each in app.caption)
    app = open_page("communities", corpus_of(*two_schools_lines()))
    assert set(tables_with(app, "accuracy")[-1]["school"]) <= {1, 2}


def test_a_crowd_without_schools_has_no_such_card(open_page):
    app = open_page("communities", corpus_of(*crowd_lines(dict.fromkeys("abcdef", 0.8))))
    assert not tables_with(app, "agreement_within")
