"""A corpus that can be shown to strangers: nothing in it names an annotator or a file."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.corpus.receipt import LeftOut, Receipt
from cmpa_core.corpus.tables import Corpus

_COLOURS = (
    "Amber Azure Bronze Cobalt Copper Coral Crimson Golden Indigo Ivory Jade Lilac Maroon Ochre "
    "Olive Pearl Russet Saffron Scarlet Silver Slate Teal Umber Violet"
)
_ANIMALS = (
    "Badger Beaver Bison Crane Dingo Egret Falcon Ferret Finch Gecko Heron Ibex Jackal Koala Lemur "
    "Lynx Magpie Marten Newt Ocelot Osprey Otter Panda Plover Puffin Quail Stoat Tapir Vole Wren"
)
_QUOTED = re.compile(r"""(?<!\w)(['"]).*?\1(?!\w)""")


def pseudonymised(corpus: Corpus) -> Corpus:
    """The corpus with annotators such as Amber Heron, "Machine 1" and "file 1".

    The names are assigned using the original's digest, so only someone who has the original can
    reverse them. Documents whose ids come from their files' names become "document 1", and so on.
    Comments that mention an annotator or a source are blanked, and the texts are unchanged. The
    receipt loses its headers, and any note that quotes the files: an unused column may name anyone.

    Facts about annotators are dropped, and not only those of small groups. A visitor sees who gave
    which answer and can refit with other settings, so even totals could give one person away.
    So are the items' input columns, which may hold anything.
    """
    rng = np.random.default_rng(int(corpus.digest, 16))
    real = sorted({*corpus.judgments["annotator"].unique(), *corpus.comments["annotator"]} - {""})
    people = dict(zip(real, _names(len(real), rng), strict=True))
    named = [source.name for source in corpus.receipt.sources]
    files = {name: f"file {number}" for number, name in enumerate(dict.fromkeys(named), 1)}
    documents = _documents_named_after(files, corpus)
    width = len(str(len(corpus.machine_names)))
    machines = {name: f"Machine {n:0{width}}" for n, name in enumerate(corpus.machine_names, 1)}
    telling = _any_word_of([*people, *files, *documents, *machines])
    judgments = corpus.judgments.assign(
        annotator=_renamed(corpus.judgments["annotator"], people),
        source=_renamed(corpus.judgments["source"], files),
    )
    texts = corpus.comments["text"]
    comments = corpus.comments.assign(
        annotator=_renamed(corpus.comments["annotator"], people),
        text=texts.mask(np.array([bool(telling.search(text)) for text in texts], bool), ""),
    )
    receipt = _anonymous(corpus.receipt, files, telling)
    masked = replace(
        corpus,
        judgments=judgments,
        comments=comments,
        receipt=receipt,
        facts=pd.DataFrame(),
        inputs=pd.DataFrame(),
    )
    if machines:
        rows = corpus.machines
        if documents:  # the ids of documents that only a machine labelled have no number
            rows = rows[rows["document"].isin(documents)]
        names = {"machine": rows["machine"].map(machines), "source": rows["source"].map(files)}
        masked = replace(masked, machines=rows.assign(**names).reset_index(drop=True))
    return _with_document_ids(masked, documents) if documents else masked


def _documents_named_after(files: Iterable[str], corpus: Corpus) -> dict[str, str]:
    """A number for every document, in their order, if the id of any comes from a file's name."""
    ids, names = list(corpus.documents["document"]), "\n".join(files)
    if not any(name and name in names for name in ids):
        return {}
    width = len(str(len(ids)))
    return {name: f"document {number:0{width}}" for number, name in enumerate(ids, 1) if name}


def _with_document_ids(corpus: Corpus, ids: Mapping[str, str]) -> Corpus:
    tables: dict[str, Any] = {}
    for name in ("documents", "markables", "judgments", "gold", "comments", "machines"):
        table = getattr(corpus, name)
        column = pd.Series(_renamed(table["document"], ids), table.index)
        tables[name] = table.assign(
            document=column if name == "judgments" else column.astype("str")
        )
    return replace(corpus, **tables)


def _names(count: int, rng: np.random.Generator) -> list[str]:
    pairs = [" ".join(pair) for pair in product(_COLOURS.split(), _ANIMALS.split())]
    drawn = (divmod(int(number), len(pairs)) for number in rng.permutation(max(count, len(pairs))))
    return [f"{pairs[pair]} {turn + 1}" if turn else pairs[pair] for turn, pair in drawn][:count]


def _any_word_of(names: Iterable[str]) -> re.Pattern[str]:
    words = "|".join(map(re.escape, names))  # an underscore parts words too, as in ann_comment
    return re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE)


def _renamed(values: "pd.Series[str]", names: Mapping[str, str]) -> "pd.Categorical[str]":
    """The column under its new names, sorted again so that the order does not reveal the real
    ids."""
    old = pd.Categorical(values)
    new = pd.Categorical([names.get(name, "") for name in old.categories])
    return new.take(old.codes).remove_unused_categories()


def _anonymous(receipt: Receipt, files: Mapping[str, str], telling: re.Pattern[str]) -> Receipt:
    return Receipt(
        tuple(replace(source, name=files[source.name], columns={}) for source in receipt.sources),
        tuple(
            LeftOut(
                telling.sub("…", _QUOTED.sub("…", each.reason)),
                each.rows.filter(["source", "line", "question"]).assign(
                    source=_renamed(each.rows["source"], files)
                ),
            )
            for each in receipt.omissions
        ),
        tuple(each for each in receipt.findings if not _tells(str(each), telling)),
        receipt.controls,
    )


def _tells(note: str, telling: re.Pattern[str]) -> bool:
    return bool(telling.search(note) or _QUOTED.search(note))
