"""A simulated crowd for any registered kind of label."""

from functools import cache

import cmpa_core as cmpa


@cache
def crowd_of(kind):
    return cmpa.simulate(markables=120, annotators=24, label_type=kind, **_size(kind)).corpus


def _size(kind):
    """Without a number of classes, the default label type would simulate anaphora."""
    return {"classes": 3} if kind == "class" else {}
