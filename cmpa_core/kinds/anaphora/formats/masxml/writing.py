"""A corpus as stand-off MAS-XML, with every judgment and comment, and its gold as an expert's.

The root has attributes that the game's own files lack, so that any id is read back as it was:
`subset`, `genre`, `ante="id"` (links name a markable's own id), and `document` where the file's
name cannot be the document's. Elements are built as text, which is many times faster than a tree.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, groupby, pairwise
from operator import itemgetter
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd

from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.formats.masxml.escapes import ESCAPED, FORBIDDEN, escaped

_Row = dict[Any, Any]
_LONGEST_NAME = 50  # letters, so that a file's name fits 255 bytes
_NEXT_READING = re.compile(r"\|(?=DO\(|(?:DN|NR|PR)(?:\||$))")


def masxml_zip(corpus: Corpus) -> bytes:
    """A zip with a file for each document."""
    said = _said(corpus)
    markables: dict[str, list[_Row]] = defaultdict(list)
    for item, row in enumerate(corpus.markables.to_dict("records")):
        markables[row["document"]].append(row | {"said": said[item]})
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        stems = _file_stems(corpus.documents["document"])
        for stem, document in zip(stems, corpus.documents.to_dict("records"), strict=True):
            text = _document(document, markables[document["document"]], stem)
            member = zipfile.ZipInfo(f"{stem}-game.xml")
            member.external_attr = 0o644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def _file_stems(names: Iterable[str]) -> Iterator[str]:
    """Names that are safe to unpack, and distinct also where case does not count."""
    taken: set[str] = set()
    for name in names:
        safe = re.sub(r"[^\w-]+", "_", name)[:_LONGEST_NAME].strip("_") or "document"
        numbered = (f"{safe}_{number}" if number > 1 else safe for number in count(1))
        stem = next(each for each in numbered if each.casefold() not in taken)
        taken.add(stem.casefold())
        yield stem


def _document(document: _Row, markables: list[_Row], stem: str) -> str:
    own = {"subset": document["subset"], "genre": document["genre"], "ante": "id"}
    if stem != document["document"]:
        own["document"] = document["document"]
    root = "".join(f" {name}={quoteattr(value)}" for name, value in own.items())
    title = f"<titleStmt><title>{_content(document['title'])}</title></titleStmt>"
    lines = [
        f"{root}>\n<header><fileDesc>{title}</fileDesc></header>\n<body>",
        *_text(document["tokens"], document["sentences"], document["paragraphs"]),
        *map(_markable, markables),
        "</body>\n</dalidoc>\n",
    ]
    text = "\n".join(lines)
    if FORBIDDEN.search(text):
        text = f' {ESCAPED}="y"{escaped(text)}'
    return f'<?xml version="1.0" encoding="utf-8"?>\n<dalidoc{text}'


def _text(tokens: list[str], sentences: list[int], paragraphs: list[int]) -> Iterator[str]:
    breaks = {0, *paragraphs, len(tokens)}
    for start, end in pairwise(sorted({*breaks, *sentences})):
        words = "".join(f'<W id="w{at}">{_content(tokens[at])}</W>' for at in range(start, end))
        yield f"{'<p>' * (start in breaks)}<s>{words}</s>{'</p>' * (end in breaks)}"


def _markable(row: _Row) -> str:
    name = _attribute("id", row["markable"])
    hidden = ' visibility="hidden"' if row["hidden"] else ""
    entry = "\n".join([f"<PDante{name}{hidden}>", *row["said"], "</PDante>"])
    if row["start"] < 0:
        return entry
    head = f' head="w{row["head_start"]}..w{row["head_end"]}"' if row["head_start"] >= 0 else ""
    return f'<nh{head}><am{name} span="w{row["start"]}..w{row["end"]}"/></nh>\n{entry}'


def _said(corpus: Corpus) -> dict[int, list[str]]:
    """By item, the lines of its interpretations, gold chain and comments."""
    anchors: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for item, reading, rest in (*_judgments(corpus.judgments), *_gold(corpus.gold)):
        anchors[item].append((reading, f"<anchor{reading}{rest}/>"))
    # Where someone answered twice the order may decide which answer counts, and so it is kept.
    annotations = corpus.judgments[corpus.judgments["mode"] == "annotation"]
    in_order = set(annotations["item"][annotations.duplicated(["item", "annotator"])])
    said: dict[int, list[str]] = defaultdict(list)
    for item, own in anchors.items():
        ordered = own if item in in_order else sorted(own, key=itemgetter(0))
        for _, run in groupby(ordered, itemgetter(0)):
            said[item] += ["<interpretation>", *map(itemgetter(1), run), "</interpretation>"]
    for item, chain in corpus.gold.loc[corpus.gold["chain"] != "", ["item", "chain"]].to_numpy():
        said[item].append(f'<chains><chain{_attribute("chainID", chain)} type="gold"/></chains>')
    comments = corpus.comments
    about = _texts("user_id", comments["annotator"]) + _texts("type", comments["kind"])
    about += _times(comments["time"])
    for item, attributes, text in zip(comments["item"], about, comments["text"], strict=True):
        said[item].append(f"<comment{attributes}>{_content(text)}</comment>")
    return said


def _judgments(rows: pd.DataFrame) -> Iterator[tuple[int, str, str]]:
    """Each one's item, the attributes of its reading, and its other attributes."""
    readings = _spelled(rows["label"], _reading) + _texts("ante", rows["argument"])
    agree = np.where(rows["agree"], ' mode="v" agree="y"', ' mode="v" agree="n"')
    rest = np.where(rows["mode"] == "validation", agree, ' mode="a"').astype(object)
    rest += _texts("user_id", rows["annotator"]) + _times(rows["time"])
    rest += _numbers("annotation_time", rows["seconds"]) + _numbers("user_rating", rows["rating"])
    return zip(rows["item"].tolist(), readings, rest, strict=True)


def _gold(gold: pd.DataFrame) -> Iterator[tuple[int, str, str]]:
    for item, label, others in gold[["item", "label", "others"]].to_numpy():
        for reading in filter(None, [label, *_NEXT_READING.split(others)]):
            favoured = "y" if reading == label else "n"
            yield item, _reading(reading), f' mode="e" favoured="{favoured}" user_id="gold"'


def _reading(label: str) -> str:
    return _attribute("type", label[:2]) + _attribute("ante", label[3:-1])


def _spelled(column: "pd.Series[Any]", spell: Callable[[Any], str]) -> np.ndarray:
    """Each cell as text, which is made once for each distinct value; "" where it is missing."""
    codes, values = pd.factorize(column)
    return np.array([*map(spell, values.to_numpy()), ""], object)[codes]


def _texts(name: str, column: "pd.Series[str]") -> np.ndarray:
    return _spelled(column, lambda value: _attribute(name, value))


def _numbers(name: str, column: "pd.Series[float]") -> np.ndarray:
    return _spelled(column, lambda it: f' {name}="{np.format_float_positional(it, trim="-")}"')


def _times(column: "pd.Series[pd.Timestamp]") -> np.ndarray:
    return _spelled(column, lambda time: f' timestamp="{time.item()}"')


def _attribute(name: str, value: str) -> str:
    return f" {name}={quoteattr(value)}" if value else ""


def _content(text: str) -> str:
    return escape(text, {"\r": "&#13;"})
