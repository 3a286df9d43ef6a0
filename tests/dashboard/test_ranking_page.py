"""The page that preferences add. The crowd is simulated."""

from tests.kinds.crowds import crowd_of


def test_it_shows_the_order_and_who_beats_whom(open_page):
    app = open_page("ranking", crowd_of("preference"))
    assert not app.exception and app.title[0].value == "Ranking"
    assert len(app.get("plotly_chart")) == 2 and len(app.dataframe[0].value) == 8
