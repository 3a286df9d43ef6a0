"""Colouring a document's markables by chain, class or doubt."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis.wording import class_name
from cmpa_core.kinds.anaphora.documents import ReviewedDocument
from cmpa_core.kinds.anaphora.machine_documents import MachineDocument
from cmpa_core.model.arrays import Ints
from cmpa_core.plots.base import FLAG_COLOURS, MUTED, community_colour

_COLOURED_CHAINS = 8
_SURE, _LIKELY = 0.95, 0.7


class Tone(NamedTuple):
    """An entry of the legend. The style is `filled`, `thin` or `dotted`."""

    name: str
    colour: str
    style: str = "filled"


class Colouring(NamedTuple):
    """The legend, and each markable's place in it."""

    legend: list[Tone]
    tone: Ints


_UNLABELLED = Tone("no label", MUTED, "dotted")


def by_chain(document: ReviewedDocument) -> Colouring:
    """The longest chains have a colour each; more than a few could not be told apart."""
    longest = _longest(document)
    return _chain_colouring(document.markables, longest, map(document.chain_name, longest))


def by_machine_chain(document: MachineDocument) -> Colouring:
    """A machine's chain has the colour and name of the crowd's chain that is most like it."""
    longest = _longest(document.crowd)
    # A chain without a counterpart keeps its place in the legend, under a number that none has.
    alike = [document.counterparts.get(chain, -2 - chain) for chain in longest]
    names = map(document.crowd.chain_name, longest)
    return _chain_colouring(document.markables, alike, names, "other chains")


def _longest(document: ReviewedDocument) -> list[int]:
    return list(document.chains.query("mentions > 1")["item"].head(_COLOURED_CHAINS))


def _chain_colouring(
    markables: pd.DataFrame,
    longest: list[int],
    names: Iterable[str],
    others: str = "shorter chains",
) -> Colouring:
    legend = [Tone(name, community_colour(hue)) for hue, name in enumerate(names)]
    legend += [
        Tone(others, MUTED),
        Tone("mentioned once", MUTED, "thin"),
        Tone("in no chain", MUTED, "dotted"),
    ]
    own = pd.Index(longest).get_indexer(pd.Index(markables["chain"]))
    rest = len(longest) + 2 - np.minimum(markables["chain_size"], 2)
    return Colouring(legend, np.where(own >= 0, own, rest))


def by_class(document: ReviewedDocument, colours: Mapping[str, str]) -> Colouring:
    kinds = sorted(document.markables["class"].dropna().unique())
    legend = [Tone(class_name(document.corpus, kind), colours.get(kind, MUTED)) for kind in kinds]
    own = pd.Index(kinds).get_indexer(pd.Index(document.markables["class"]))
    return Colouring([*legend, _UNLABELLED], np.where(own >= 0, own, len(kinds)))


def by_doubt(document: ReviewedDocument) -> Colouring:
    confidence = document.markables["confidence"]
    legend = [
        Tone(f"doubtful: confidence under {_LIKELY:.0%}", FLAG_COLOURS["spammer"]),
        Tone(f"likely: under {_SURE:.0%}", FLAG_COLOURS["watch"]),
        Tone("sure", MUTED, "thin"),
        _UNLABELLED,
    ]
    bands = [confidence < _LIKELY, confidence < _SURE, confidence.notna()]
    return Colouring(legend, np.select(bands, [0, 1, 2], 3))
