"""The desk for spans."""

import json

import pandas as pd

import cmpa_core as cmpa

TEXT = "We met Ann Lee in Oslo today"


def test_a_curator_takes_a_span_moves_its_end_and_marks_another(open_page):
    rows = [("t", who, 7, end, "PER") for who, end in (("a", 14), ("b", 14), ("c", 10))]
    spans = pd.DataFrame(rows, columns=["item", "annotator", "start", "end", "label"])
    corpus = cmpa.load(spans, texts=pd.DataFrame({"item": ["t"], "text": [TEXT]}))
    app = open_page("ambiguity", corpus, markable="t")

    def named(widgets, label):
        return next(each for each in widgets if each.label == label)

    named(app.button, "Take").click().run()
    assert named(app.selectbox, "Ends at").value == 10
    named(app.selectbox, "Starts at").set_value(3).run()
    named(app.text_input, "Words").set_value("oslo").run()
    named(app.button, "Mark").click().run()
    named(app.button, "Accept").click().run()
    (verdict,) = app.session_state["opened"].journal.verdicts()
    assert not app.exception and verdict.kind == "choose"
    assert json.loads(verdict.labels[0]) == [[3, 10, "PER"], [18, 22, "PER"]]
