"""The checked corpus."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.corpus.guessing import Guess, guess_kind
from cmpa_core.corpus.kind_lookup import ANAPHORA, CLASSES, LabelKind
from cmpa_core.corpus.receipt import Receipt

_ESCAPED = r'[^ -~]|["\\]'


def _no_controls() -> pd.DataFrame:
    return pd.DataFrame({"item": np.empty(0, np.int32), "label": pd.Series(dtype="str")})


def _no_machines() -> pd.DataFrame:
    names = ("machine", "document", "markable", "label", "source")
    texts = {name: pd.array([], dtype="str") for name in names}
    return pd.DataFrame({"item": np.empty(0, np.int32), **texts, "line": np.empty(0, np.int32)})


def _as_json(texts: pd.Series) -> bytes:
    """`json.dumps(texts.tolist())`, by Arrow where nothing needs escaping."""
    if texts.dtype != "str" or texts.empty or texts.hasnans or texts.str.contains(_ESCAPED).any():
        return json.dumps(texts.tolist()).encode()
    cells = pa.chunked_array(pa.array(texts, pa.large_string())).combine_chunks()
    one_list = pa.LargeListArray.from_arrays([0, len(cells)], cells)
    joined = pc.binary_join(one_list, pa.scalar('", "', pa.large_string()))
    return b'["%b"]' % joined[0].as_buffer()


@dataclass(frozen=True, eq=False)
class Corpus(OwnCopies):
    """Everything that `load` read, as pandas tables.

    Repeated answers, excluded annotators and hidden markables are all here: only a fit drops them.

    A markable's row in `markables` is its *item* number, by which the other tables refer to it.
    Items run by document and then in text order, whatever the order of the input. Missing text is
    "", and a missing position is -1. Changing a table changes only your copy.

    Attributes:
        documents: document, title, subset, genre, tokens, sentences, paragraphs (the last two list
            the token positions at which each starts). One row, named "", where there are none.
        markables: document, markable, start, end, head_start, head_end (inclusive token
            positions), text, hidden.
        judgments: item, document, markable, annotator, mode (annotation or validation), label,
            argument (of a PR), agree, time, seconds, rating, source, line; in input order, the
            text columns categorical.
        gold: item, document, markable, label, chain, others; at most one row for an item.
        comments: item, document, markable, annotator, kind, text, time.
        anaphoric: Whether labels are DN, DO(antecedent), NR and PR rather than plain classes.
        receipt: What was read and what was left out in reading.
        controls: item, label: answers that a fit takes as true, and that no score counts. At most
            one row for an item, in the order of the items.
        facts: What `annotators=` told of people: a row for each annotator, by id, and a categorical
            column of groups for each fact, with NA for unknown. No fit reads it.
        chosen_kind: The kind of label if it is neither classes nor anaphora. Read `kind` instead.
        machines: item, machine, document, markable, label, source, line: each machine's one label
            for a markable. The item is -1 where the corpus lacks the markable. No other table holds
            anything of a machine.
        label_type_given: Whether the user or the format said what kind of label it is.
        inputs: The columns from which items were made, such as MTurk's `Input.*`, indexed by item.
            No fit reads them, and they are no part of the digest.
    """

    documents: pd.DataFrame = field(repr=False)
    markables: pd.DataFrame = field(repr=False)
    judgments: pd.DataFrame = field(repr=False)
    gold: pd.DataFrame = field(repr=False)
    comments: pd.DataFrame = field(repr=False)
    anaphoric: bool
    receipt: Receipt
    controls: pd.DataFrame = field(default_factory=_no_controls, repr=False)
    facts: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    chosen_kind: LabelKind | None = field(default=None, repr=False)
    machines: pd.DataFrame = field(default_factory=_no_machines, repr=False)
    label_type_given: bool = field(default=False, repr=False)
    inputs: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)

    @property
    def kind(self) -> LabelKind:
        """How this corpus's labels are parsed, compared, fitted, shown and decided."""
        return self.chosen_kind or (ANAPHORA if self.anaphoric else CLASSES)

    @cached_property
    def other_kind(self) -> Guess | None:
        """What the labels look like, if nobody said their kind and they may not be classes."""
        if self.label_type_given or self.kind is not CLASSES:
            return None
        rows = self.judgments[["item", "annotator", "label"]]
        return guess_kind(rows[self.judgments["mode"] == "annotation"])

    @cached_property
    def digest(self) -> str:
        """SHA-256 of every cell of every table, and of the receipt."""
        digest = hashlib.sha256()
        header = [self.anaphoric, self.receipt.to_dict(), self.documents.to_dict("list")]
        digest.update(json.dumps(header).encode())
        for table in (self.markables, self.judgments, self.gold, self.comments):
            for _, values in table.items():
                if isinstance(values.dtype, pd.CategoricalDtype):
                    digest.update(_as_json(pd.Series(values.cat.categories)))
                    digest.update(np.ascontiguousarray(values.cat.codes).data)
                elif pd.api.types.is_string_dtype(values):
                    digest.update(_as_json(values))
                else:
                    digest.update(np.ascontiguousarray(values).view(np.uint8).data)
        if len(self.controls):
            digest.update(json.dumps(self.controls.to_dict("list")).encode())
        if not self.facts.empty:
            digest.update(self.facts.to_json(orient="split").encode())
        if self.chosen_kind:
            digest.update(repr(self.chosen_kind).encode())
        if len(self.machines):
            digest.update(json.dumps(self.machines.to_dict("list")).encode())
        return digest.hexdigest()

    @cached_property
    def machine_names(self) -> tuple[str, ...]:
        """The names of the machines, sorted; usually none."""
        return tuple(self.machines["machine"].unique())

    @cached_property
    def has_text(self) -> bool:
        """Whether some markable can be shown inside its document."""
        return bool((self.markables["start"] >= 0).any())

    @cached_property
    def has_validations(self) -> bool:
        """Whether anyone agreed or disagreed with a label that was shown to them."""
        return bool((self.judgments["mode"] == "validation").any())

    @property
    def gold_labels(self) -> pd.DataFrame:
        """The `item` and `label` of the gold rows that a label must equal: labelled, and not
        controls. Ratings have none, because their `gold` is scored by nearness."""
        scored = (self.gold["label"] != "") & ~self.gold["item"].isin(self.controls["item"])
        return self.gold.loc[scored & (self.kind.scale is None), ["item", "label"]]

    @cached_property
    def _keys(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.markables[["document", "markable"]])

    def find_items(self, keys: pd.DataFrame) -> np.ndarray:
        """Look up the item numbers of many markables.

        Args:
            keys: A table with the columns `document` and `markable`.

        Returns:
            Each row's item number, or -1 where the corpus has no such markable.
        """
        return self._keys.get_indexer(pd.MultiIndex.from_frame(keys[["document", "markable"]]))

    def find_item(self, document: str, markable: str) -> int | None:
        """Look up the item number of one markable.

        Args:
            document: The document's id, or "" if the corpus has no documents.
            markable: The markable's id.

        Returns:
            Its row in `markables`, or None if the corpus has no such markable.
        """
        key = (document, markable)
        return cast(int, self._keys.get_loc(key)) if key in self._keys else None
