"""One document: its markables with their labels and chains, and the chains themselves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cmpa_core.analysis.text.layout import Piece, lay_out_paragraphs
from cmpa_core.analysis.wording import (
    antecedent_items,
    counted,
    document_titles,
    markable_words,
)
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.chains import chains_of
from cmpa_core.kinds.anaphora.weak_links import weak_links
from cmpa_core.review.curation import Curation

_MENTIONS_QUOTED = 6
_LONGEST_PRONOUN = 4  # letters; chains tend to start with a pronoun no longer than this


@once
def readable_documents(corpus: Corpus) -> list[str]:
    """The documents that have markables in a text."""
    return list(corpus.markables["document"][corpus.markables["start"] >= 0].unique())


@dataclass(frozen=True, eq=False)
class ReviewedDocument:
    """A document with the model's labels and people's verdicts applied.

    Do not change its tables.
    """

    curation: Curation
    name: str

    @property
    def corpus(self) -> Corpus:
        return self.curation.corpus

    @property
    def title(self) -> str:
        return document_titles(self.corpus)[self.name]

    @cached_property
    def markables(self) -> pd.DataFrame:
        """By item: `start`, `end`, `hidden`, `class`, `confidence`, `chain`, `chain_size` (0
        outside the chains), `weak` and `decided`."""
        table = self._own(self.corpus.markables)[["start", "end", "hidden"]]
        labels = self._own(self.curation.labels).set_index("item")[["class", "confidence"]]
        chain = pd.Series(chains_of(self.curation).chain[table.index], table.index)
        weak = self.weak_links["item"]
        return table.join(labels).assign(
            chain=chain,
            chain_size=chain.groupby(chain).transform("size").where(chain >= 0, 0),
            weak=table.index.isin(weak),
            decided=table.index.isin(self.curation.decided["item"]),
        )

    @cached_property
    def paragraphs(self) -> list[list[Piece]]:
        """The text, in which a markable's number is its position in `markables`."""
        row = self._own(self.corpus.documents).iloc[0]
        spans = self.markables[["start", "end"]].to_numpy().tolist()
        return lay_out_paragraphs(row["tokens"], row["paragraphs"], spans)

    @cached_property
    def chains(self) -> pd.DataFrame:
        """The chains of several mentions or with a split antecedent, the longest first: `item`
        (the first mention), `mentions`, `weak` (links) and `members` (items that name its set)."""
        mentions = self.markables[self.markables["chain"] >= 0]
        table = mentions.groupby("chain").agg(mentions=("weak", "size"), weak=("weak", "sum"))
        sets = chains_of(self.curation).sets
        sets = sets[sets["item"].isin(mentions.index)]
        members = sets["member"].groupby(sets["item"].map(mentions["chain"])).unique()
        table = table[(table["mentions"] > 1) | table.index.isin(members.index)]
        lists = [list(members.get(chain, ())) for chain in table.index]
        table = table.assign(members=pd.Series(lists, table.index, dtype=object))
        table = table.sort_values("mentions", ascending=False, kind="stable")
        return table.rename_axis("item").reset_index()

    @cached_property
    def weak_links(self) -> pd.DataFrame:
        return self._own(weak_links(self.curation))

    @cached_property
    def faults(self) -> pd.DataFrame:
        return self._own(chains_of(self.curation).faults)

    def describe_chains(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of `chains`, with the `words` of the first mention, the `later` ones and `set`."""
        chain = self.markables["chain"]
        quoted = chain[chain.isin(rows["item"])].groupby(chain).head(_MENTIONS_QUOTED + 1)
        words = pd.Series(markable_words(self.corpus, list(quoted.index), 36), quoted.index, object)
        said = words.groupby(quoted).agg(list).to_dict()
        return rows.assign(
            words=[said[item][0] for item in rows["item"]],
            later=[
                " · ".join(said[item][1:]) + (" …" if size > len(said[item]) else "")
                for item, size in zip(rows["item"], rows["mentions"], strict=True)
            ],
            set=[" + ".join(markable_words(self.corpus, items, 28)) for items in rows["members"]],
        )

    def chain_name(self, chain: int) -> str:
        """A name for a chain: the words of its first mention that is too long to be a pronoun."""
        mentions = self.markables.index[self.markables["chain"] == chain]
        said = markable_words(self.corpus, list(mentions), 22)
        return next((words for words in said if len(words) > _LONGEST_PRONOUN), said[0])

    def rivals(self, item: int, most: int) -> dict[int, list[int]]:
        """Each antecedent of an item's likeliest readings, with the numbers of those readings."""
        found: dict[int, list[int]] = {}
        readings = self.curation.analysis.estimate.readings_of(item).head(most)
        for number, label in zip(readings["number"], readings["label"], strict=True):
            for antecedent in antecedent_items(self.corpus, self.name, label):
                found.setdefault(antecedent, []).append(int(number))
        return found

    def finding(self) -> str:
        shown = counted(int(np.sum(~self.markables["hidden"])), "markable")
        if not self.corpus.kind.has_chains:
            return f"“{self.title}” has {shown}."
        chains = counted(int(np.sum(self.chains["mentions"] > 1)), "chain")
        weak = int(self.markables["weak"].sum())
        return (
            f"“{self.title}” has {shown} and {chains} of two mentions or more. "
            f"{counted(weak, 'link') if weak else 'No link'} {'are' if weak > 1 else 'is'} weak."
        )

    def _own(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["document"] == self.name]
