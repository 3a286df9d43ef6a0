"""A document's text, in which a markable can be chosen. The choice is in the URL."""

import hashlib
import json
from pathlib import Path
from typing import Any

import streamlit as st

from cmpa_core.analysis.wording import markable_words
from cmpa_core.plots.documents import Colouring, MarkedText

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
    document: MarkedText, colouring: Colouring, item: int | None, key: str = "viewer"
) -> None:
    """The text, with `item`, its chain and its other possible antecedents highlighted.

    Two viewers of one text, under their own keys, choose and highlight the same item.
    """
    items = document.items.index
    text = _digest([document.name, document.paragraphs])

    def choose() -> None:
        chosen = st.session_state[key]["chosen"]
        if chosen and chosen["text"] == text:
            st.query_params.update(document.results.ids_of(items[chosen["number"]]))

    # Registered on each run, since a registration lasts only as long as its server.
    mount = st.components.v2.component(
        "cmpa_document_viewer",
        html=_FRAME,
        css=(_HERE / "document_viewer.css").read_text("utf-8"),
        js=(_HERE / "document_viewer.js").read_text("utf-8"),
    )
    look = {"marks": _marks(document, colouring), "legend": _legend(document, colouring)}
    data = look | {
        "text": text,
        "look": _digest(look),
        "title": document.title,
        "paragraphs": document.paragraphs,
        "selected": None if item is None else items.get_loc(item),
        "rivals": [] if item is None else _rivals(document, item),
    }
    mount(key=key, data=data, on_chosen_change=choose)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _marks(document: MarkedText, colouring: Colouring) -> dict[str, list[Any]]:
    table = document.items.join(document.links)
    columns = {name: table[name].tolist() for name in ("hidden", "chain", "weak", "decided")}
    return columns | {"tone": colouring.tone.tolist(), "about": document.descriptions()}


def _legend(document: MarkedText, colouring: Colouring) -> list[dict[str, Any]]:
    used = set(colouring.tone[~document.items["hidden"].to_numpy()].tolist())
    return [tone._asdict() | {"used": place in used} for place, tone in enumerate(colouring.legend)]


def _rivals(document: MarkedText, item: int) -> list[dict[str, Any]]:
    rivals = document.rivals(item)
    words = markable_words(document.corpus, list(rivals), 18)
    return [
        {
            "number": document.items.index.get_loc(antecedent),
            "readings": ",".join(map(str, numbers)),
            "words": said,
        }
        for (antecedent, numbers), said in zip(rivals.items(), words, strict=True)
    ]
