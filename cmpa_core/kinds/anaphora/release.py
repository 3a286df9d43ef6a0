"""Chains in a release: a curated corpus as documents with entities, in each chain format."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.chains import chains_of
from cmpa_core.kinds.anaphora.formats.chainfiles import (
    Document,
    Mention,
    Written,
    conll2012,
    conllua,
    corefud,
    jsonlines,
)
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Loss, Losses, in_words
from cmpa_core.review.curation import Curation
from cmpa_core.review.release import Exported, Family, Format, Release, without_a_label

_CHAINS = Family("Chains", "The documents with their entities, for scorers and resolvers.")
_JUDGMENTS = Family("Judgments", "The texts with every annotation, validation and comment.")
_NO_TEXT = Loss(
    "markable without a place in a text", "markables without a place in a text", "left out"
)
_HIDDEN = Loss("verdict on a hidden markable", "verdicts on hidden markables", "left out")
_AMBIGUITY = Loss("kept ambiguity", "kept ambiguities", "only the first reading is written")
_PROBLEM = Loss(
    "markable marked as a problem", "markables marked as problems", "written without the mark"
)
_STRANDED = Loss(
    "link to a hidden, unknown or non-referring markable",
    "links to hidden, unknown or non-referring markables",
    "the antecedent is in no chain",
)
_COLUMNS = (
    "document",
    "start",
    "end",
    "entity",
    "markable",
    "head_start",
    "head_end",
    "class",
    "source",
)
_OUTSIDE = ["hidden antecedent", "unknown antecedent", "non-referring antecedent"]


@once
def documents_of(curation: Curation) -> tuple[list[Document], Losses]:
    """The documents that have text, and what no chain format can hold."""
    corpus, chains = curation.corpus, chains_of(curation)
    markables = corpus.markables.join(curation.labels.set_index("item")[["class", "source"]])
    markables = markables.assign(entity=np.where(chains.chain >= 0, chains.chain, markables.index))
    wanted = ~markables["hidden"] & (markables["source"].notna() | (chains.chain >= 0))
    lengths = corpus.documents.set_index("document")["tokens"].map(len)
    placed = markables["start"].between(0, markables["end"])
    placed &= markables["end"] < markables["document"].map(lengths)

    mentions: dict[str, list[Mention]] = {}
    rows = markables[wanted & placed].fillna({"class": "", "source": ""})
    for name, start, end, entity, markable, first, last, kind, source in zip(
        *(rows[column].tolist() for column in _COLUMNS), strict=True
    ):
        head = (first, last) if start <= first <= last <= end else None
        mention = Mention(start, end, str(entity), markable, head, kind, source)
        mentions.setdefault(name, []).append(mention)

    sets = _sets(curation)
    documents = [
        Document(name, _sentences(tokens, starts), mentions.get(name, ()), sets.get(name, {}))
        for name, tokens, starts in corpus.documents[["document", "tokens", "sentences"]].to_numpy()
        if tokens
    ]
    decided, faults = curation.decided, chains.faults
    lost = {
        _NO_TEXT: (wanted & ~placed).sum(),
        _HIDDEN: markables["hidden"].take(decided["item"].to_numpy()).sum(),
        _AMBIGUITY: sum(len(readings) > 1 for readings in decided["labels"]),
        _PROBLEM: (decided["kind"] == "problem").sum(),
        _STRANDED: faults.loc[faults["fault"].isin(_OUTSIDE), "item"].nunique(),
    }
    return documents, Losses({loss: int(count) for loss, count in lost.items()})


def _sets(curation: Curation) -> dict[str, dict[str, list[str]]]:
    """By document, the members of each plural entity."""
    chains = chains_of(curation)
    pairs = chains.sets.assign(item=chains.chain[chains.sets["item"]]).drop_duplicates()
    names = curation.corpus.markables["document"].take(pairs["item"].to_numpy())
    sets: dict[str, dict[str, list[str]]] = {}
    for name, plural, member in zip(names, pairs["item"], pairs["member"], strict=True):
        sets.setdefault(name, {}).setdefault(str(plural), []).append(str(member))
    return sets


def _sentences(tokens: list[str], starts: list[int]) -> list[list[str]]:
    return [tokens[start:end] for start, end in pairwise(sorted({0, *starts, len(tokens)}))]


def _format(
    name: str, file: str, title: str, purpose: str, write: Callable[[list[Document]], Written]
) -> Format:
    def render(curation: Curation) -> Exported:
        documents, lost = documents_of(curation)
        text, losses = write(documents)
        return Exported(text.encode(), [*losses, *in_words(lost), *without_a_label(curation)])

    return Format(name, file, _CHAINS, title, purpose, render, _lacks_text)


def _masxml(curation: Curation) -> Exported:
    from cmpa_core.kinds.anaphora.formats.masxml.writing import masxml_zip  # tables need no lxml

    return Exported(masxml_zip(curation.corpus), [])


def _lacks_text(analysis: Analysis) -> str:
    if analysis.corpus.has_text:
        return ""
    return (
        "Chain formats mark spans in the documents' text, and this corpus has none. "
        "The labels files give each markable's chain."
    )


class ChainRelease(Release):
    """A release with files of chains, and with each label's chain."""

    formats = (
        _format(
            "conll-ua",
            "chains.conllua",
            "CoNLL-UA",
            "The fullest, with non-referring markables and split antecedents. "
            "For the Universal Anaphora scorer.",
            conllua.write,
        ),
        _format(
            "corefud",
            "chains.conllu",
            "CorefUD",
            "CoNLL-U with entities and split antecedents. For Udapi and the CorefUD scorer.",
            corefud.write,
        ),
        _format(
            "conll-2012",
            "chains.conll",
            "CoNLL-2012",
            "Plain chains, as in OntoNotes. For the reference scorer and most annotation tools.",
            conll2012.write,
        ),
        _format(
            "resolver-jsonl",
            "chains.jsonl",
            "Resolver JSON lines",
            "Sentences and clusters, a document a line. For training a coreference resolver.",
            jsonlines.write,
        ),
        Format(
            "masxml",
            "masxml.zip",
            _JUDGMENTS,
            "MAS-XML",
            "A file for each document, as in Phrase Detectives. It names every annotator.",
            _masxml,
            _lacks_text,
        ),
    )

    def label_columns(self, curation: Curation) -> Mapping[str, Any]:
        """`chain` is the id of the chain's first markable, so it needs no text."""
        chain = chains_of(curation).chain[curation.labels["item"]]
        first = curation.corpus.markables["markable"].take(chain).where(chain >= 0, "")
        return {"chain": first.array}

    def trained_classes(self, labels: pd.Index, corpus: Corpus) -> pd.Index:
        """Antecedents differ from markable to markable, so all links are of one class."""
        return corpus.kind.classes_of(labels)


RELEASE = ChainRelease
