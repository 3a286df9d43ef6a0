"""Colours, the same in every chart and text. They suit colour-blind readers and both themes."""

from collections.abc import Iterable

ACCENT = "#4F63D2"
MUTED = "#8A92A6"
FLAG_COLOURS = {"spammer": "#D55E00", "watch": "#E6B000", "ok": "#3C8DC5", "too_little_data": MUTED}

_CLASSES = ("#2F86C5", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9", "#A8A232", "#8C6BD0")
_COMMUNITIES = (
    *("#2A9D8F", "#7B6FD0", "#EE7733", "#33A7DD", "#CC4466"),
    *("#999933", "#AA4499", "#B08968", "#5B7FA6", "#D4B02A"),
)
COMMUNITY_HUES = len(_COMMUNITIES)


def class_colours(classes: Iterable[str], fixed: Iterable[str] = ()) -> dict[str, str]:
    """A colour for each class. Those that a kind of label has `fixed` keep theirs everywhere."""
    ordered = list(fixed) or sorted(classes)
    return {kind: _CLASSES[place % len(_CLASSES)] for place, kind in enumerate(ordered)}


def community_colour(hue: int) -> str:
    return _COMMUNITIES[hue % len(_COMMUNITIES)]
