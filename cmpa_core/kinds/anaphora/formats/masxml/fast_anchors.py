"""Extracting simple `anchor` elements from a file's bytes, before the rest is parsed as XML.

Anchors are most of a file, and reading each attribute from a tree costs several times the parse.
This is a short cut, not a parser: it accepts only unambiguous anchors, and leaves any other file
entirely to lxml.

With it, the three real documents load in 0.26 s of processor time, against 0.51 s with lxml alone
(`benchmarks.speed.plumbing`).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_RUN = re.compile(rb"(<anchor [^>]*+>?(?:[ \t\r\n]*+<anchor [^>]*+>)*+)")
_STAND_IN = b"<anchor/>"
# Between two values: the end of an anchor and the start of the next, if any, and a name.
_JOINT = re.compile(rb'"( */>[ \t\r\n]*<anchor)? +(?!xml)([A-Za-z_][\w-]*)="')
_LEAD, _TRAIL = b'""/>', b'<anchor end="'
_MOST_JOINTS = 64
_SPACE = ord(" ")


@dataclass(frozen=True, eq=False)
class ExtractedAnchors:
    """A file's anchors in order, and the `rest`, in which one empty anchor stands for each run.

    Attributes:
        columns: The value of each attribute asked for; "" where an anchor lacks it.
        sizes: How many anchors each run has.
    """

    rest: bytes
    columns: dict[str, pa.Array]
    lines: NDArray[np.int32]
    sizes: NDArray[np.intp]


def extract_anchors(content: bytes, attributes: Sequence[str]) -> ExtractedAnchors | None:
    """Extract the anchors.

    Returns None unless every one is empty and on one line, with ASCII values in double quotes.
    """
    pieces = _RUN.split(content)
    between, runs = pieces[::2], pieces[1::2]
    rest = _STAND_IN.join(between)
    if not runs or rest.count(b"<anchor") != len(runs) or b"<!ATTLIST" in rest:
        return None
    body = b"".join([_LEAD, *runs, _TRAIL])
    cut = _cut_at_quotes(body)
    if cut is None:
        return None
    values, joints, ends = cut
    spellings = joints.dictionary.to_pylist() if len(joints.dictionary) <= _MOST_JOINTS else [b""]
    found = [match for spelling in spellings if (match := _JOINT.fullmatch(spelling))]
    if len(found) < len(spellings):
        return None

    kind = joints.indices.to_numpy()[:-1].astype(np.intp)
    names = list(dict.fromkeys([*attributes, *(match[2].decode() for match in found)]))
    firsts = np.flatnonzero(np.array([bool(match[1]) for match in found])[kind])
    cells = np.array([names.index(match[2].decode()) * len(firsts) for match in found])[kind]
    cells += np.repeat(np.arange(len(firsts), dtype=np.int32), np.diff(firsts, append=len(kind)))
    table = np.zeros((len(names), len(firsts)), np.int32)  # value 0 is the empty one of `_LEAD`
    table.ravel()[cells] = np.arange(1, len(kind) + 1, dtype=np.int32)
    if np.count_nonzero(table) < len(kind):  # an attribute given twice
        return None

    bounds = len(_LEAD) + np.cumsum([len(run) for run in runs])
    run_of = np.searchsorted(bounds, ends[firsts])
    above = np.cumsum([piece.count(b"\n") for piece in between])[run_of]
    within = np.cumsum(np.array([each.count(b"\n") for each in spellings])[kind[firsts]])
    return ExtractedAnchors(
        rest,
        {name: values.take(rows) for name, rows in zip(attributes, table, strict=False)},
        (1 + above + within).astype(np.int32),
        np.bincount(run_of),
    )


def _cut_at_quotes(body: bytes) -> tuple[pa.Array, pa.DictionaryArray, NDArray[np.int32]] | None:
    """Split at the quotes: the attribute values, the text between them (the joints), and where each
    joint ends."""
    quotes = np.flatnonzero(np.frombuffer(body, np.uint8) == ord('"')).astype(np.int32)
    if len(quotes) % 2 == 0:
        return None
    quotes[::2] += 1  # the quotes go with the joints
    buffers = [None, pa.py_buffer(quotes), pa.py_buffer(body)]
    parts = pa.Array.from_buffers(pa.binary(), len(quotes) - 1, buffers)
    even = np.arange(0, len(parts), 2, dtype=np.int32)
    values = parts.take(even)
    letters = np.frombuffer(values.buffers()[2], np.int8)  # bytes beyond ASCII are negative
    if letters.min(initial=_SPACE) < _SPACE or ord("<") in letters or ord("&") in letters:
        return None
    return values.view(pa.string()), parts.take(even + 1).dictionary_encode(), quotes[2::2]
