import json

import pytest

from cmpa_core import fit, simulate


@pytest.fixture(scope="module")
def crowd():
    return simulate(markables=1500, annotators=700, classes=3, validations=False).corpus


def drawn(app):
    traces = json.loads(app.get("plotly_chart")[-1].proto.spec)["data"]
    return {point[0] for trace in traces for point in trace["customdata"]}


@pytest.mark.parametrize("page", ["communities", "spammers"])
def test_a_chart_has_a_sample_and_the_spammers_until_all_are_asked_for(open_page, crowd, page):
    annotators = fit(crowd).annotators.set_index("annotator")
    app = open_page(page, crowd, tab="The whole crowd" if page == "spammers" else "")
    few = drawn(app)
    assert annotators["judgments"].idxmax() in few
    assert set(annotators.index[annotators["flag"] == "spammer"]) <= few
    assert few < drawn(app.toggle(key="draw all").set_value(True).run())
