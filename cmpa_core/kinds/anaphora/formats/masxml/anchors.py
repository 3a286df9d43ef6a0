"""What players and experts said of each markable: the content of the `PDante` elements."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from lxml.etree import _Element
from numpy.typing import NDArray

from cmpa_core.kinds.anaphora.formats.masxml.fast_anchors import ExtractedAnchors
from cmpa_core.readers.containers.cells import Cells, strings
from cmpa_core.readers.judgments import read_modes

ANCHOR = (
    "mode",
    "type",
    "ante",
    "user_id",
    "agree",
    "timestamp",
    "annotation_time",
    "user_rating",
    "favoured",
)
_COMMENT = ("user_id", "type", "timestamp")
_MODES = {"a": 0, "v": 0, "e": 1}
_SAME_ENTITY = "SE"
_LAST_STORED_LINE = 65_535  # past it, libxml2 gives the line on which the next text ends


def anchor_cells(root: _Element, source: str) -> Cells:
    """The markable and the `ANCHOR` attributes of each anchor in the tree."""
    anchors, cells = _gather(root, "anchor", ANCHOR, source)
    _refuse_counts(anchors, cells)
    return cells


def extracted_cells(extracted: ExtractedAnchors, root: _Element, source: str) -> Cells | None:
    """Like `anchor_cells`, from extracted anchors; None unless each names its player and has its
    place in the tree."""
    stand_ins, owners = _owned(root, "anchor")
    if len(stand_ins) != len(extracted.sizes) or _nameless(extracted.columns).any():
        return None
    markables = owners.take(np.repeat(np.arange(len(stand_ins)), extracted.sizes))
    return Cells(source, {"markable": markables, **extracted.columns}, extracted.lines)


def read_anchors(
    root: _Element, anchors: Cells, document: str
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The judgments, gold and comments of a document."""
    renamed = root.tag == "dalidoc" and root.get("ante") != "id"
    columns = {**anchors.columns, "label": _labels(anchors, renamed=renamed)}
    cells = Cells(anchors.source, columns, anchors.lines)
    expert = cells.choice("mode", _MODES, "Write a, v or e.") == 1
    return (
        _judgments(cells.where(~expert), document),
        _gold(cells.where(expert), _chains(root), document),
        _comments(root, document, cells.source),
    )


def _owned(root: _Element, tag: str) -> tuple[list[_Element], pa.Array]:
    """The elements with this tag inside a `PDante`, and the id of the nearest."""
    elements, owners = [], []
    for element in root.iter(tag):
        entry = element.getparent()
        while entry is not None and entry.tag != "PDante":
            entry = entry.getparent()
        if entry is not None:
            elements.append(element)
            owners.append(entry.get("id"))
    return elements, strings(owners)


def _gather(
    root: _Element, tag: str, attributes: Sequence[str], source: str
) -> tuple[list[_Element], Cells]:
    """The elements with this tag, and their markable and attributes as cells."""
    elements, owners = _owned(root, tag)
    columns = {"markable": owners}
    for attribute in attributes:
        key = attribute.encode()  # lxml would encode it again for every element
        columns[attribute] = strings([element.get(key) for element in elements])
    lines = np.fromiter(map(attrgetter("sourceline"), elements), np.int32, len(elements))
    for row in np.flatnonzero(lines > _LAST_STORED_LINE):
        lines[row] -= (elements[row].tail or "").count("\n")
    return elements, Cells(source, columns, lines)


def _nameless(columns: Mapping[str, pa.Array]) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(columns["user_id"], ""))


def _refuse_counts(anchors: list[_Element], cells: Cells) -> None:
    nameless = _nameless(cells.columns)
    if not nameless.any():
        return
    first = anchors[nameless.argmax()]
    names = {name for element in (first, *first.iterancestors()) for name in element.attrib}
    if nameless.all() or names & {"ann", "agr", "disagr"}:
        raise cells.error(
            nameless,
            "This is an older export, with counts of answers but no player ids.",
            "The models need to know who said what: use an export whose anchors have a user_id.",
        )


def _labels(cells: Cells, *, renamed: bool) -> pa.Array:
    """Labels such as `DO(am3 am1)`, with antecedents under the ids of their `PDante`.

    The game's stand-off files have them `renamed`: `ne3` for `am3`.
    """
    spelled = pc.binary_join_element_wise(cells.columns["type"], cells.columns["ante"], "(")
    encoded = spelled.dictionary_encode()
    spellings = encoded.dictionary
    if renamed:
        spellings = pc.replace_substring_regex(spellings, r"\bne(\d)", r"am\1")
    labels = []
    for spelling in spellings.to_pylist():
        kind, _, antecedents = spelling.partition("(")
        ids = " ".join(sorted(set(antecedents.split())))
        labels.append(f"{kind}({ids})" if ids and kind else kind)
    return strings(labels).take(encoded.indices)


def _judgments(cells: Cells, document: str) -> pd.DataFrame:
    validation, agree = read_modes(cells, "mode", "agree")
    return pd.DataFrame(
        {
            "document": cells.constant(document),
            "markable": cells.text("markable"),
            "annotator": cells.text("user_id"),
            "label": cells.text("label"),
            "validation": validation,
            "agree": agree,
            "time": cells.times("timestamp"),
            "seconds": cells.numbers("annotation_time"),
            "rating": cells.numbers("user_rating"),
            "source": cells.constant(cells.source),
            "line": cells.lines,
        },
        copy=False,
    )


def _chains(root: _Element) -> dict[str, str]:
    chains, owners = _owned(root, "chain")
    return {
        owner: chain.get("chainID", "")
        for chain, owner in zip(chains, owners.to_pylist(), strict=True)
        if chain.get("type") == "gold"
    }


def _gold(experts: Cells, chains: dict[str, str], document: str) -> pd.DataFrame:
    """Each markable's favoured reading, from the expert with most labels who gave it one."""
    names = ("markable", "user_id", "label", "timestamp", "favoured")
    markables, users, labels, times, favoured = (
        experts.columns[name].to_pylist() for name in names
    )
    usable = [
        row
        for row, label in enumerate(labels)
        if label not in ("", "DO") and not label.startswith(_SAME_ENTITY)
    ]
    readings = defaultdict(set)
    for row in usable:
        readings[markables[row], users[row]].add(_class_or_link(labels[row]))
    best = [row for row in usable if favoured[row] == "y"]
    workload = Counter(users[row] for row in best)
    best.sort(key=lambda row: (workload[users[row]], users[row], times[row]))
    rows = {name: (name, "", chain, "", 0) for name, chain in chains.items()}
    for row in best:  # in rising order of precedence
        name, label = markables[row], _class_or_link(labels[row])
        others = "|".join(sorted(readings[name, users[row]] - {label}))
        rows[name] = (name, label, chains.get(name, ""), others, experts.lines[row])
    return pd.DataFrame(
        [(document, experts.source, *row) for row in rows.values()],
        columns=["document", "source", "markable", "label", "chain", "others", "line"],
    )


def _class_or_link(label: str) -> str:
    return label if label.startswith("DO(") else label.partition("(")[0]


def _comments(root: _Element, document: str, source: str) -> pd.DataFrame:
    comments, cells = _gather(root, "comment", _COMMENT, source)
    if not comments:
        return pd.DataFrame()
    return pd.DataFrame(
        {
            "document": document,
            "markable": cells.columns["markable"].to_pylist(),
            "annotator": cells.columns["user_id"].to_pylist(),
            "kind": cells.columns["type"].to_pylist(),
            "text": [comment.text or "" for comment in comments],
            "time": cells.times("timestamp"),
        }
    )
