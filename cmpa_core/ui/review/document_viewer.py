"""A document's text, in which a markable can be chosen. The choice is in the URL."""

import hashlib
import json
from pathlib import Path
from typing import Any

import streamlit as st

from cmpa_core.analysis.wording import class_name, markable_words
from cmpa_core.kinds.anaphora.documents import ReviewedDocument
from cmpa_core.kinds.anaphora.machine_documents import MachineDocument
from cmpa_core.plots.document_colours import Colouring
from cmpa_core.ui.review.markable import MOST_READINGS
from cmpa_core.widgets import links

_HERE = Path(__file__).parent
_FRAME = """
<div class="viewer">
  <ul class="legend" aria-label="Legend"></ul>
  <div class="page" role="group" aria-label="The text" aria-describedby="keys"></div>
  <footer>
    <div class="rivals" role="group" aria-label="Rival antecedents"></div>
    <span id="keys">← → next markable · ↑ ↓ along its chain · Enter opens it</span>
  </footer>
</div>
"""


def show_document_viewer(
    document: ReviewedDocument, colouring: Colouring, item: int | None
) -> None:
    """The text, with `item`, its chain and its other possible antecedents highlighted."""
    look = {"marks": _marks(document, colouring), "legend": _legend(document, colouring)}
    _mount("viewer", document, look, item, [] if item is None else _rivals(document, item))


def show_machine_viewer(document: MachineDocument, colouring: Colouring, item: int | None) -> None:
    """The same text with a machine's chains. Both viewers choose and highlight the same `item`."""
    markables, crowd = document.markables, document.crowd
    unmarked = [False] * len(markables)
    kinds = markables["class"].fillna("")
    marks = {
        "hidden": markables["hidden"].tolist(),
        "chain": markables["chain"].tolist(),
        "weak": unmarked,
        "decided": unmarked,
        "tone": colouring.tone.tolist(),
        "about": [class_name(crowd.corpus, kind) if kind else "no label" for kind in kinds],
    }
    _mount("machine_viewer", crowd, {"marks": marks, "legend": _legend(crowd, colouring)}, item, [])


def _mount(
    key: str,
    document: ReviewedDocument,
    look: dict[str, Any],
    item: int | None,
    rivals: list[dict[str, Any]],
) -> None:
    items = document.markables.index
    text = _digest([document.name, document.paragraphs])

    def choose() -> None:
        chosen = st.session_state[key]["chosen"]
        if chosen and chosen["text"] == text:
            st.query_params.update(links.markable_params(document.corpus, items[chosen["number"]]))

    # Registered on each run, since a registration lasts only as long as its server.
    mount = st.components.v2.component(
        "cmpa_document_viewer",
        html=_FRAME,
        css=(_HERE / "document_viewer.css").read_text("utf-8"),
        js=(_HERE / "document_viewer.js").read_text("utf-8"),
    )
    data = look | {
        "text": text,
        "look": _digest(look),
        "title": document.title,
        "paragraphs": document.paragraphs,
        "selected": None if item is None else items.get_loc(item),
        "rivals": rivals,
    }
    mount(key=key, data=data, on_chosen_change=choose)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _marks(document: ReviewedDocument, colouring: Colouring) -> dict[str, list[Any]]:
    markables, corpus = document.markables, document.corpus
    about = [
        f"{class_name(corpus, kind)}, {'decided' if decided else f'{confidence:.0%} sure'}"
        if kind
        else "no label"
        for kind, confidence, decided in zip(
            markables["class"].fillna(""),
            markables["confidence"],
            markables["decided"],
            strict=True,
        )
    ]
    columns = {name: markables[name].tolist() for name in ("hidden", "chain", "weak", "decided")}
    return columns | {"tone": colouring.tone.tolist(), "about": about}


def _legend(document: ReviewedDocument, colouring: Colouring) -> list[dict[str, Any]]:
    used = set(colouring.tone[~document.markables["hidden"].to_numpy()].tolist())
    return [tone._asdict() | {"used": place in used} for place, tone in enumerate(colouring.legend)]


def _rivals(document: ReviewedDocument, item: int) -> list[dict[str, Any]]:
    rivals = document.rivals(item, MOST_READINGS)
    words = markable_words(document.corpus, list(rivals), 18)
    return [
        {
            "number": document.markables.index.get_loc(antecedent),
            "readings": ",".join(map(str, numbers)),
            "words": said,
        }
        for (antecedent, numbers), said in zip(rivals.items(), words, strict=True)
    ]
