import pandas as pd
import pytest

from cmpa_core import fit, load
from cmpa_core.api.simulating import simulate
from cmpa_core.exports.report import report_html
from cmpa_core.review.curation import Curation
from cmpa_core.review.verdicts import Verdict

IMAGE = "<img src=x.png onerror=window.broken=1>"
SCRIPT = "</script><script>window.broken=1</script>"
MARKDOWN = "![a](x.png) {{ 7*7 }}"
FORMULA = "=1+1"


def corpus_with(labels, spammer, text):
    """Three annotators who mostly agree, and one who always gives the first label."""
    rows = [
        (f"{FORMULA} {item}", name, labels[(item + (item % 15 == place)) % 2], text)
        for item in range(60)
        for place, name in enumerate(("<b>ann</b>", "<a href='x'>bo</a>", "<!--<script>"))
    ]
    rows += [(f"{FORMULA} {item}", spammer, labels[0], text) for item in range(60)]
    return load(pd.DataFrame(rows, columns=["item", "annotator", "label", "text"]))


def test_it_opens_offline_and_users_text_stays_text(chromium, tmp_path):
    text = f"{SCRIPT} {IMAGE} {MARKDOWN}"
    analysis = fit(corpus_with((IMAGE, SCRIPT), MARKDOWN[:11], text))
    verdicts = [
        Verdict(document="", markable=name, kind="problem", note=f"note {IMAGE}")
        for name in analysis.corpus.markables["markable"]
    ]
    path = tmp_path / "report.html"
    path.write_text(report_html(Curation(analysis, verdicts), 0.5), "utf-8")
    with chromium.new_page(offline=True) as page:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))  # as of a blocked request
        page.goto(path.as_uri(), wait_until="networkidle")
        assert (requests, errors) == ([path.as_uri()], [])
        assert page.evaluate("window.broken") is None
        assert page.locator("main :is(img, script, svg a)").count() == 0
        drawn = page.locator("[data-figure]:has(svg)").all()
        assert [figure.get_attribute("data-figure") for figure in drawn] == [
            *("classes", "workload", "profiles", "informedness"),
            *("causes", "interpretations", "confusion", "pairs"),
        ]
        assert page.locator(".passage").first.inner_text() == text
        assert f"item {FORMULA}" in page.locator("article").first.inner_text()
        assert f"note {IMAGE}" in page.locator("article").first.inner_text()
        assert page.locator("#spammers td").first.inner_text() == MARKDOWN[:11]
        ticks = page.locator("[data-figure=classes] .xtick").all_text_contents()
        assert sorted(ticks) == sorted([IMAGE, SCRIPT])
        assert "<b>ann</b>" in page.locator("[data-figure=pairs]").text_content()
        assert "60\nInterface or scheme problem" in page.locator("#verdicts").inner_text()


def test_it_names_its_input_and_a_simulated_crowd():
    corpus = simulate(markables=60, annotators=8).corpus
    html = report_html(Curation(fit(corpus, seed=41)), 0.3)
    assert "<b>The crowd is simulated.</b>" in html
    assert corpus.digest in html
    assert "<dt>seed</dt><dd>41</dd>" in html
    assert "Above a probability of 0.30" in html


def test_its_size_does_not_grow_with_the_corpus():
    long = "word " * 10_000
    corpora = [
        corpus_with("ab", "cy", "short"),
        corpus_with((f"a{long}", f"b{long}"), long, long),
        simulate(markables=8000, annotators=3000, validations=False).corpus,
    ]
    small, *large = (report_html(Curation(fit(corpus, model="mpa")), 0.5) for corpus in corpora)
    assert "The crowd is simulated" not in small
    assert max(map(len, large)) < len(small) + 150_000


@pytest.mark.parametrize("model", ["community", "mpa", "majority"])
def test_a_single_judgment_makes_a_report(model):
    corpus = load(pd.DataFrame({"item": ["i"], "annotator": ["A"], "label": ["a"]}))
    html = report_html(Curation(fit(corpus, model=model)), 0.5)
    assert "Agreement is undefined: no item has two annotators." in html
    assert "nan" not in html[html.index("<main>") : html.index("</main>")]
