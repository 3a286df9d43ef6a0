import pytest

from cmpa_core.analysis.causes.tables import confusions_of
from cmpa_core.project import Journal
from cmpa_core.review.causes import causes_against_verdicts
from cmpa_core.review.verdicts import Verdict


def press(app, start):
    next(button for button in app.button if button.label.startswith(start)).click().run()
    assert not app.exception, app.exception[0].stack_trace


@pytest.mark.parametrize("undo", ["Undo them all", "Undo"])
def test_a_confusion_is_decided_together_and_undone_at_once(
    open_page, real_corpus, real_analysis, undo
):
    confusion = confusions_of(real_analysis.estimate)[0]
    first = confusion.items.iloc[0]
    app = open_page("ambiguity", real_corpus, **first[["document", "markable"]])
    journal = app.session_state["opened"].journal
    press(app, "Problem")
    app.selectbox(key=f"side {confusion.classes}").select("second").run()
    press(app, "Decide ")
    problem, *together = journal.verdicts()
    assert [each.labels[0] for each in together] == list(confusion.items["second"][1:])
    compared = causes_against_verdicts(app.session_state["curation"]).set_index("cause")
    assert compared.loc["misread_rule", "problem"] == compared["reviewed"].sum() == 1
    press(app, undo)
    assert journal.verdicts() == (problem,)


def test_deciding_together_overrules_nobody():
    journal = Journal.in_memory()
    cats = [Verdict(document="", markable=name, kind="choose", labels=["cat"]) for name in "abc"]
    journal.record(cats[0])
    journal.record(Verdict(document="", markable="b", kind="choose", labels=["dog"]))
    (entry,) = journal.record_together(cats)
    journal.undo(entry)
    assert [each.labels[0] for each in journal.verdicts()] == ["cat", "dog"]


def test_a_cause_narrows_the_queue_and_guidance_is_kept(open_page, real_corpus, real_analysis):
    app = open_page("ambiguity", real_corpus, cause="The same entity")
    count = (real_analysis.causes["cause"] == "same_entity").sum()
    assert app.get("progress")[0].proto.text == f"0 of {count} reviewed"
    assert any("lead into one chain" in each.value for each in app.caption)
    field = next(each for each in app.text_input if each.label.startswith("Guidance"))
    field.set_value("A part is no property.").run()
    assert list(app.session_state["curation"].guidance.values()) == ["A part is no property."]
