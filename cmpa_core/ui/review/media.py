"""An item's pictures and sounds on a page."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from cmpa_core.media.items import ItemMedia, media_of
from cmpa_core.media.names import names_media
from cmpa_core.ui.app.view import View
from cmpa_core.ui.data.media_places import places_of
from cmpa_core.widgets import links
from cmpa_core.widgets.text import literal

DESK_PIXELS, CASE_PIXELS, _THUMBNAIL_PIXELS = 1200, 640, 360
_ACROSS, _A_PAGE = 4, 8


def shows_media(view: View) -> bool:
    """Whether the items may have pictures or sounds."""
    return not view.corpus.has_text and bool(
        names_media(view.corpus) or places_of(view.opened).folder
    )


def item_media(view: View, item: int, pixels: int) -> ItemMedia | None:
    if view.corpus.has_text:
        return None
    return media_of(view.corpus, item, places_of(view.opened), pixels)


def play_sounds(media: ItemMedia) -> None:
    """A player for each sound, side by side."""
    if not media.sounds:
        return
    for column, (name, sound) in zip(
        st.columns(len(media.sounds)), media.sounds.items(), strict=True
    ):
        if isinstance(sound, str):
            column.html(f'<audio class="cmpa-sound" controls src="{escape(sound)}"></audio>')
        else:
            column.audio(sound.content, sound.type, alt=name)


def media_html(media: ItemMedia, *, with_text: bool = True) -> str:
    """The pictures with their names, the notes, and the rest of the text."""
    figures = "".join(
        f'<figure><img src="{escape(address)}" alt="{escape(name)}">'
        f"<figcaption>{escape(name)}</figcaption></figure>"
        for name, address in media.pictures.items()
    )
    parts = [figures and f'<div class="cmpa-pictures">{figures}</div>']
    if media.sounds:
        parts.append(f'<p class="cmpa-aside cmpa-heard">{escape(" · ".join(media.sounds))}</p>')
    parts += [f'<p class="cmpa-aside cmpa-unseen">{escape(note)}</p>' for note in media.notes]
    if with_text and media.text:
        parts.append(f'<p class="cmpa-passage">{escape(media.text)}</p>')
    return "".join(parts)


def show_thumbnails(
    view: View, table: pd.DataFrame, name: str, caption: Callable[[Mapping[Any, Any]], str]
) -> None:
    """A table's items as pictures and players, a few at a time, if the first of them have any.

    `caption` makes the words of a row's link to the desk.
    """
    found = (item_media(view, item, _THUMBNAIL_PIXELS) for item in table["item"].head(_A_PAGE))
    if not any(media and (media.pictures or media.sounds) for media in found):
        return
    body, pages = st.container(key="thumbnails"), -(-len(table) // _A_PAGE)
    page = st.pagination(pages, key=f"{name} thumbnails of {pages}") if pages > 1 else 1
    rows = view.blocks.in_words(table.iloc[(page - 1) * _A_PAGE : page * _A_PAGE])
    for place, row in enumerate(rows.to_dict("records")):
        if place % _ACROSS == 0:
            columns = body.columns(_ACROSS)
        with columns[place % _ACROSS].container(border=True, height="stretch"):
            if media := item_media(view, row["item"], _THUMBNAIL_PIXELS):
                play_sounds(media)
                st.html(media_html(media, with_text=False))
            else:
                st.text(row["words"])
            params = view.blocks.ids_of(row["item"])
            links.link("ambiguity", literal(caption(row)), **params)
