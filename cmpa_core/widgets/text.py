"""Putting words on a page, where users' text must stay text."""

import re
from collections import Counter
from collections.abc import Mapping
from html import escape

import streamlit as st

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.plots.blocks import Markdown

_MARKUP = re.compile(r"[\\`*_{}\[\]<>()#+\-!|~$&=]")
_TRIGGER = re.compile(r"[:@](?=\S)|(?<=www)\.")  # of shortcodes and bare links


def literal(text: object) -> str:
    """Markdown that shows this text as it is, unless it is our own `Markdown` already."""
    if isinstance(text, Markdown):
        return str(text)
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    return _TRIGGER.sub("\\g<0>\u2060", escaped)


def told_apart(words: Mapping[str, str]) -> dict[str, str]:
    """The words to show for each id in a list, with the id added wherever two would be the same.

    Streamlit sends back the words that were picked, and takes the first option that has them.
    """
    uses = Counter(words.values())
    return {key: said if uses[said] == 1 else f"{said} · {key!r}" for key, said in words.items()}


def heading(title: str, finding: str | Finding = "") -> None:
    """A page's title, and the answer to its question."""
    st.title(title, anchor=False)
    if finding:
        lead(finding)


def lead(finding: str | Finding) -> None:
    st.html(f'<p class="cmpa-lead">{escape(str(finding))}</p>')


def without_flags(message: object) -> str:
    """A message without its advice for the command line, since the page has controls for that."""
    text = re.sub(
        r",? or (add|give|use) --\S.*?(?=\. |\.?$)", "", str(message).partition("give its flags")[0]
    )
    if "--" not in text and text == str(message):
        return text
    sentences = re.findall(
        r".+?(?:[.?](?= |$)|$) ?", text.removesuffix("If one of these is right, "), re.S
    )
    kept = "".join(each for each in sentences if not re.search(r"(?<!\S)--[a-z]", each)).strip()
    return kept if kept.endswith((".", "?")) else f"{kept}."


def show_error(error: InputError) -> None:
    st.error(literal(without_flags(error)), icon=":material/error:")


def show_fit_warnings(fitted: Fitted) -> None:
    """Show the fit's warnings. Every page on which someone may act on the results calls this."""
    for caveat in fitted.findings:
        st.warning(literal(without_flags(caveat)), icon=":material/warning:")


def empty_state(message: str) -> None:
    """Say why there is nothing to show, and what to do."""
    st.info(literal(message), icon=":material/info:")
