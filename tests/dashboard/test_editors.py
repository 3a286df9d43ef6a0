"""Each kind's editor, outside the desk and without the model's answer."""

import pytest
from streamlit.testing.v1 import AppTest

import cmpa_core as cmpa


def script(corpus, classes):
    import streamlit as st

    from cmpa_core.kinds import part

    class Frame:
        def ask_note(self):
            pass

        def offer(self, offers, other=None):
            st.session_state["offered"] = {
                each.shortcut: list(each.labels() if callable(each.labels) else each.labels)
                for each in offers
            }
            st.session_state["composed"] = other() if other else None

    part(corpus.kind.name, "editor").EDITOR(corpus, 3, classes).show(Frame())


def blind(offered=(), **task):
    corpus = cmpa.simulate(markables=20, annotators=5, **task).corpus
    app = AppTest.from_function(script, args=(corpus, list(offered)), default_timeout=60).run()
    assert not app.exception
    return app


@pytest.mark.parametrize(
    ("task", "classes", "offered"),
    [
        ({"classes": 2}, "xy", {"1": ["x"], "2": ["y"]}),
        ({"label_type": "rating"}, (), {point: [point] for point in "12345"}),
        ({}, (), {"1": ["DN"], "2": ["NR"], "3": ["PR"]}),
    ],
    ids=["classes", "ratings", "anaphora"],
)
def test_blind_there_is_a_key_for_each_plain_label_and_nothing_to_accept(task, classes, offered):
    assert blind(classes, **task).session_state["offered"] == offered


def test_blind_no_option_starts_ticked():
    app = blind("xyz", label_type="multi", classes=3)
    assert app.session_state["offered"] == {"A": ["[]"]}
    assert app.pills[0].set_value(["z", "x"]).run().session_state["offered"] == {
        "A": ['["x", "z"]']
    }


def test_blind_a_link_can_go_to_any_markable():
    app = blind()
    assert app.session_state["composed"] == []
    antecedents = app.multiselect("antecedents 3")
    name = antecedents.options[0].rpartition(" · ")[2]
    assert antecedents.select(name).run().session_state["composed"] == [f"DO({name})"]
