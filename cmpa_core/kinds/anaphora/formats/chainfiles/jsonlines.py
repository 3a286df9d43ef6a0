"""The JSON lines that coreference resolvers train on: a document a line."""

import json
from collections.abc import Iterable
from typing import Any

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Losses, Written, in_words
from cmpa_core.kinds.anaphora.formats.chainfiles.recognition import JSON_LINES, lines_of
from cmpa_core.kinds.anaphora.formats.chainfiles.trimming import Capacity, trimmed

_HOLDS = Capacity(crossing="all", spaces=True)
_SHAPE = "Each line is an object with doc_key, sentences and clusters."


def write(documents: Iterable[Document]) -> Written:
    """`markables` and `sources` follow `clusters`; `speakers` is blank, for code that needs it."""
    lost = Losses()
    lines = []
    for document in trimmed(documents, _HOLDS, lost):
        entities: dict[str, list[Mention]] = {}
        for mention in document.mentions:
            entities.setdefault(mention.entity, []).append(mention)
        record = {
            "doc_key": document.name,
            "sentences": document.sentences,
            "speakers": [["-"] * len(sentence) for sentence in document.sentences],
            "clusters": [[each.span for each in chain] for chain in entities.values()],
            "markables": [[each.markable for each in chain] for chain in entities.values()],
            "sources": [[each.source for each in chain] for chain in entities.values()],
        }
        lines.append(json.dumps(record) + "\n")
    return Written("".join(lines), in_words(lost))


def parse(text: str, source: str | None = None) -> list[Document]:
    """A cluster's place in its list becomes the entity's name."""
    documents = []
    for number, line in lines_of(text, JSON_LINES, source):
        if not line:
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError("This line is not JSON.", _SHAPE, source, number) from error
        try:
            documents.append(_document(record, number))
        except InputError as error:
            raise InputError(error.cause, error.remedy, source, number) from None
    return documents


def _document(record: Any, line: int) -> Document:
    if not isinstance(record, dict):
        raise InputError("This line is not an object.", _SHAPE)
    name, sentences, clusters = (record.get(key) for key in ("doc_key", "sentences", "clusters"))
    if not isinstance(name, str):
        raise InputError("doc_key is missing, or is not text.", _SHAPE)
    if not _nested(sentences, str):
        raise InputError("sentences is not a list of lists of tokens.", _SHAPE)
    if not _nested(clusters, list):
        raise InputError("clusters is not a list of lists of spans.", _SHAPE)
    length = sum(map(len, record["sentences"]))
    markables, sources = _beside(record, "markables"), _beside(record, "sources")
    mentions = []
    for entity, cluster in enumerate(record["clusters"]):
        for at, span in enumerate(cluster):
            if [type(each) for each in span] != [int, int] or not 0 <= span[0] <= span[1] < length:
                raise InputError(
                    f"{str(span)[:60]} is not a span of this document's {length:,} tokens.",
                    "A span is its first and its last token, counted from 0.",
                )
            markable, source = markables[entity][at], sources[entity][at]
            mentions.append(Mention(span[0], span[1], str(entity), markable, source=source))
    return Document(name, record["sentences"], mentions, lines=[line] * length)


def _nested(value: Any, kind: type) -> bool:
    """Whether `value` is a list of lists of `kind`."""
    return isinstance(value, list) and all(
        isinstance(inner, list) and all(isinstance(each, kind) for each in inner) for inner in value
    )


def _beside(record: dict[str, Any], key: str) -> list[list[str]]:
    """The strings under `key` if they have the same shape as the clusters.

    Other programs may use the key for something else.
    """
    sizes = [len(cluster) for cluster in record["clusters"]]
    if _nested(record.get(key), str) and [len(texts) for texts in record[key]] == sizes:
        return list(record[key])
    return [[""] * size for size in sizes]
