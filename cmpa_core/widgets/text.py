"""Putting words on a page, where users' text must stay text."""

import re
from html import escape

import streamlit as st

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus

_MARKUP = re.compile(r"[\\`*_{}\[\]<>()#+\-!|~$&=]")
_TRIGGER = re.compile(r"[:@](?=\S)|(?<=www)\.")  # of shortcodes and bare links


def literal(text: object) -> str:
    """Markdown that shows this text as it is."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    return _TRIGGER.sub("\\g<0>\u2060", escaped)


def heading(title: str, finding: str = "") -> None:
    """A page's title, and the answer to its question."""
    st.title(title, anchor=False)
    if finding:
        lead(finding)


def lead(finding: str) -> None:
    st.html(f'<p class="cmpa-lead">{escape(finding)}</p>')


def show_error(error: InputError) -> None:
    st.error(literal(error), icon=":material/error:")


def show_fit_warnings(fitted: Fitted) -> None:
    """Show the fit's warnings. Every page on which someone may act on the results calls this."""
    for caveat in [str(finding) for finding in fitted.findings]:
        st.warning(literal(caveat), icon=":material/warning:")


def empty_state(message: str) -> None:
    """Say why there is nothing to show, and what to do."""
    st.info(literal(message), icon=":material/info:")


def explain_abilities() -> None:
    st.caption(
        "**Sensitivity**: how often they say yes to a label of this class when it is right. "
        "**Specificity**: how often they say no to it when it is wrong."
    )


def explain_classes(corpus: Corpus) -> None:
    if names := corpus.kind.fixed_classes:
        st.caption(" · ".join(f"**{kind}** {name}" for kind, name in names.items()))
