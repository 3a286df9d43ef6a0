"""Marking a text's spans: taking somebody's, moving its ends, or marking other words."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from html import escape
from itertools import islice

import streamlit as st

from cmpa_core.kinds.spans.fit import spans_of
from cmpa_core.kinds.spans.labels import texts_of
from cmpa_core.kinds.spans.matching import overlap
from cmpa_core.kinds.spans.notation import (
    NOTHING,
    UNTYPED,
    Span,
    quoted,
    read_spans,
    tokens_of,
    write_spans,
)
from cmpa_core.widgets.editor import Editor, Frame, Offer
from cmpa_core.widgets.text import literal

_CONTEXT = 30  # characters on either side of a span
_REACH = 120  # characters by which an end can move at a time
_MOST_VERSIONS = 8
_MOST_FINDS = 50


class SpanEditor(Editor):
    """One place of the text at a time, with everyone's spans there. Accept stores all places."""

    @property
    def proposed(self) -> list[str]:
        if self.readings is None:
            return []
        return [write_spans(spans_of(self.readings[self.readings["chosen"]]))]

    @cached_property
    def _start(self) -> str:
        return [*self.decided, *self.proposed, NOTHING][0]

    @property
    def _text(self) -> str:
        return texts_of(self.corpus)[self.item]

    def _key(self, name: str) -> str:
        return self.key(f"{name} {self.scope} {hash(self._start)}")

    @property
    def _draft(self) -> list[Span]:
        """The spans so far. They wait for the reviewer who skips the text and comes back."""
        draft: list[Span] = st.session_state.setdefault(self._key("spans"), read_spans(self._start))
        return draft

    def _labels(self) -> list[str]:
        return [write_spans(self._draft)]

    def pending(self) -> Sequence[str]:
        return self.decided if self._labels() == [self._start] else self._labels()

    def show(self, frame: Frame) -> None:
        help = "The spans as they now stand become the label, even if there are none."
        name = "Save" if self.readings is None else "Accept"
        frame.offer([Offer(name, "A", self._labels, help, primary=True)])
        self.field("Place")  # after the button, which many spans would push out of view
        frame.ask_note()

    def field(self, title: str) -> Callable[[], str | None]:
        if places := self._places():
            key, doubtful = self._key("place"), min(places, key=lambda it: places[it])
            if st.session_state.get(key) not in places:
                st.session_state[key] = doubtful
            place = st.selectbox(title, list(places), format_func=self._named, key=key)
            self._show_place(place)
        with st.expander("Mark other words", expanded=self.readings is None):
            self._add()
        self._show_changes()
        return lambda: self._labels()[0]

    def _places(self) -> dict[Span, float]:
        """The likeliest span of each place, in text order, with how clear its fate is."""
        places: dict[Span, float] = {}
        if self.readings is not None:
            ranked = self.readings.sort_values(["chosen", "confidence"], ascending=False)
            ranked = ranked.drop_duplicates("place")
            places = dict(zip(spans_of(ranked), abs(ranked["confidence"] - 0.5), strict=True))
        added: list[Span] = st.session_state.setdefault(self._key("added"), [])
        reached = {self._standing_at(place) for place in (*places, *added)}
        added += [span for span in self._draft if span not in reached]
        return dict(sorted((dict.fromkeys(added, 1.0) | places).items()))

    def _named(self, place: Span) -> str:
        words = quoted(place._replace(type=""), self._text).strip()
        return f"{words} at {place.start:,}–{place.end:,} ({place.type})"

    def _standing_at(self, place: Span) -> Span | None:
        """The span of the draft that is nearest to a place, if any touches it."""
        touching = [span for span in self._draft if overlap(span, place)]
        return max(touching, key=lambda it: (overlap(it, place), it == place), default=None)

    def _put(self, old: Span | None, new: Span | None) -> None:
        """Replace a span. Others that the new one runs over go too, unless they were nested."""
        kept = [
            span
            for span in self._draft
            if span != old and not (new and overlap(span, new) and not (old and overlap(span, old)))
        ]
        self._draft[:] = sorted({*kept, *filter(None, [new])})

    def _show_place(self, place: Span) -> None:
        standing, versions = self._standing_at(place), {}
        if self.readings is not None:
            ranked = self.readings.sort_values("confidence", ascending=False, kind="stable")
            for span, row in zip(spans_of(ranked), ranked.to_dict("records"), strict=True):
                if overlap(span, place):
                    who = ", ".join(row["who"][:6]) + " …" * (len(row["who"]) > 6)
                    versions[span] = f"{row['confidence']:.0%} · {who or 'merged from several'}"
        versions = dict(islice(versions.items(), _MOST_VERSIONS))
        if standing:
            versions.setdefault(standing, "yours")
        with st.container(gap="xxsmall"):
            for each in (*versions, None):
                button, line = st.columns([1, 7], vertical_alignment="center")
                button.button(
                    "Taken" if each == standing else "Take",
                    key=self._key(f"take {place} {each}"),
                    on_click=partial(self._put, standing, each),
                    disabled=each == standing,
                    width="stretch",
                )
                line.html(self._in_context(each, place, versions[each]) if each else "No span here")
        if standing:
            self._adjust(standing)

    def _in_context(self, span: Span, place: Span, about: str) -> str:
        """Every span of a place starts its line at the same word, so that their ends line up."""
        text, first = self._text, max(min(place.start - _CONTEXT, span.start), 0)
        last = max(place.end + _CONTEXT, span.end)
        before = "…" * (first > 0) + text[first : span.start]
        after = text[span.end : last] + "…" * (last < len(text))
        words = text[span.start : span.end] or f"{span.start}–{span.end}"
        words = words if len(words) <= 4 * _REACH else f"{words[:_REACH]} … {words[-_REACH:]}"
        return (
            f'<span dir="auto">{escape(before)}<mark class="cmpa-antecedent" '
            f'style="color:inherit">{escape(words)}<sup>{escape(span.type)}</sup></mark>'
            f"{escape(after)}</span> "
            f'<small style="opacity:0.7">— {escape(about)}</small>'
        )

    def _adjust(self, span: Span) -> None:
        """Fields that move the ends of a span, and change its type."""
        text, first = self._text, max(span.start - _REACH, 0)
        keys = [self._key(f"{name} {span}") for name in Span._fields]

        def apply() -> None:
            moved = Span(*(st.session_state.pop(key) for key in keys))
            if moved.start < moved.end:
                self._put(span, moved)

        tokens = [(first + a, first + b) for a, b in tokens_of(text[first : span.end + _REACH])]
        starts = sorted({span.start, *(a for a, _ in tokens[bool(first) :] if a < span.end)})
        ends = sorted({span.end, *(b for _, b in tokens[:-1] if b > span.start)})
        ends += [b for _, b in tokens[-1:] if b > ends[-1] and span.end + _REACH >= len(text)]

        def opening(at: int) -> str:
            return f"{text[at : at + _CONTEXT]}… ({at})"

        def closing(at: int) -> str:
            return f"…{text[max(at - _CONTEXT, 0) : at]} ({at})"

        types = sorted({*self.classes, span.type})
        with st.container(horizontal=True):
            if text:
                at_start, at_end = starts.index(span.start), ends.index(span.end)
                st.selectbox("Starts at", starts, at_start, opening, key=keys[0], on_change=apply)
                st.selectbox("Ends at", ends, at_end, closing, key=keys[1], on_change=apply)
            else:
                st.number_input("Start", 0, span.end - 1, span.start, key=keys[0], on_change=apply)
                st.number_input("End", span.start + 1, None, span.end, key=keys[1], on_change=apply)
            at_type = types.index(span.type)
            st.selectbox("Type", types, at_type, key=keys[2], on_change=apply, width=150)

    def _add(self) -> None:
        text, found = self._text, []
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if not text:
                start = st.number_input("From character", 0, key=self._key("from"))
                end = st.number_input("To character", 0, key=self._key("to"))
                found = [(start, end)] * (start < end)
            elif words := st.text_input("Words", key=self._key("words")).split():
                pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
                found = [each.span() for each in islice(pattern.finditer(text), _MOST_FINDS)]
                if not found:
                    st.caption("The text does not have these words.")
            if len(found) > 1:
                around = {
                    it: f"…{text[max(it[0] - _CONTEXT, 0) : it[1] + _CONTEXT]}… ({it[0]})"
                    for it in found
                }
                key = self._key(f"where {found[:2]}")
                found = [st.selectbox("Where", found, format_func=around.__getitem__, key=key)]
            name = st.selectbox("As", [*self.classes] or [UNTYPED], key=self._key("as"), width=150)
            new = Span(*found[0], name) if found else None
            st.button(
                "Mark", on_click=self._mark, args=[new], disabled=not new, key=self._key("mark")
            )

    def _mark(self, span: Span) -> None:
        """It may lie inside another span, or around one, but replaces one with the same ends."""
        self._draft[:] = sorted([span, *(it for it in self._draft if it[:2] != span[:2])])
        st.session_state.setdefault(self._key("added"), []).append(span)
        st.session_state[self._key("place")] = span

    def _show_changes(self) -> None:
        before, now = {*read_spans(self._start)}, {*self._draft}
        for name, spans in (("Added", now - before), ("Removed", before - now)):
            if spans:
                listed = ", ".join(quoted(span, self._text) for span in sorted(spans))
                st.caption(literal(f"{name}, not yet stored: {listed}"))


EDITOR = SpanEditor
