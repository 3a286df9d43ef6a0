"""A simulated anaphoric corpus as stand-off MAS-XML.

Its words and ids are the simulator's own, so none needs escaping.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.corpus import Corpus


def masxml_documents(corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Each document's file name and content."""
    anchors = _anchors(corpus.judgments).groupby(corpus.judgments["item"]).agg("".join)
    gold = corpus.gold.set_index("item")
    markables = corpus.markables.assign(
        anchors=anchors, expert=_label(gold["label"]), chain=gold["chain"]
    )
    by_document = markables.groupby("document")
    for document in corpus.documents.to_dict("records"):
        name = document["document"]
        rows = by_document.get_group(name).to_dict("records")
        lines = [
            '<?xml version="1.0" encoding="utf-8"?>\n<dalidoc>\n<header><fileDesc>',
            f"<titleStmt><title>{document['title']}</title></titleStmt>",
            f"<sourceDesc><filename>{document['genre']}/{name}.txt</filename></sourceDesc>",
            "</fileDesc></header>\n<body>",
            *_text(document["tokens"], document["sentences"], document["paragraphs"]),
            *map(_markable, rows),
            "</body>\n</dalidoc>\n",
        ]
        yield f"{name}-game.xml", "\n".join(lines)


def _text(tokens: list[str], sentences: list[int], paragraphs: list[int]) -> Iterator[str]:
    opening, closing = set(paragraphs), {*paragraphs, len(tokens)}
    for start, end in pairwise([*sentences, len(tokens)]):
        words = "".join(f'<W id="w{at}">{tokens[at]}</W>' for at in range(start, end))
        yield f"{'<p>' * (start in opening)}<s>{words}</s>{'</p>' * (end in closing)}"


def _markable(row: dict[Any, Any]) -> str:
    chain = f'<chains><chain chainID="{row["chain"]}" type="gold"/></chains>'
    return (
        f'<nh head="w{row["head_start"]}..w{row["head_end"]}">'
        f'<am id="{row["markable"]}" span="w{row["start"]}..w{row["end"]}"/></nh>\n'
        f'<PDante id="{row["markable"]}"><interpretation>\n{row["anchors"]}'
        f'<anchor mode="e" favoured="y" user_id="truth" {row["expert"]}/>\n'
        f"</interpretation>{chain if row['chain'] else ''}</PDante>"
    )


def _anchors(judgments: pd.DataFrame) -> "pd.Series[str]":
    values = {
        "mode": np.where(judgments["mode"] == "validation", "v", "a"),
        "agree": np.where(judgments["agree"], "y", "n"),
        "user_id": judgments["annotator"],
        "timestamp": np.datetime_as_string(judgments["time"].to_numpy(), "s"),
        "annotation_time": judgments["seconds"].astype("int64"),
        "user_rating": judgments["rating"].astype("int64"),
    }
    anchors = "<anchor " + _label(judgments["label"].astype("str"))
    for name, column in values.items():
        anchors += f' {name}="' + pd.Series(column).astype("str") + '"'
    return anchors + "/>\n"


def _label(labels: "pd.Series[str]") -> "pd.Series[str]":
    antecedent = (' ante="' + labels.str.slice(3, -1) + '"').where(labels.str.len() > 2, "")
    return 'type="' + labels.str.slice(0, 2) + '"' + antecedent
