"""The annotators' chains as judgments, with the documents and markables that they are about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

import pandas as pd

from cmpa_core.core import limits
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Span
from cmpa_core.kinds.anaphora.formats.chains.files import ChainFile
from cmpa_core.kinds.anaphora.formats.chains.layout import Version
from cmpa_core.kinds.anaphora.formats.chains.links import labelled, markable_id
from cmpa_core.readers.spans import span_texts

_JUDGMENT = ["document", "markable", "annotator", "label", "source", "line"]
MARKABLE = ["document", "markable", "start", "end", "head_start", "head_end", "text"]
MarkableRow = tuple[str, str, int, int, int, int, str]


def read_judgments(versions: Sequence[Version]) -> RawCorpus:
    """A judgment for each span that each annotator marked."""
    mentions = sum(len(version.document.mentions) for version in versions)
    limits.check_limit(mentions, limits.MAX_JUDGMENTS, "judgments", None)
    judgments = pd.DataFrame(
        [
            (each.name, markable_id(mention.span), each.annotator, label, each.source, line)
            for each in versions
            for mention, line, label in labelled(each.document)
        ],
        columns=_JUDGMENT,
    )
    repeated = judgments["label"] == ""
    rows = Counter(judgments["source"])
    files = dict.fromkeys(version.file for version in versions)
    receipt = receipt_of({file: rows[file.source.name] for file in files})
    receipt = receipt.leaving_out(judgments[repeated], "a span marked twice (the first is kept)")
    documents = defaultdict(list)
    for version in versions:
        documents[version.name].append(version)
    if len({version.annotator for version in versions}) == 1:
        receipt = receipt.noting(f"All chains were taken as {versions[0].annotator!r}'s.")
    markables = [row for group in documents.values() for row in _markables(group)]
    return RawCorpus(
        judgments=judgments[~repeated].reset_index(drop=True),
        documents=pd.DataFrame([_document(group[0]) for group in documents.values()]),
        markables=pd.DataFrame(markables, columns=MARKABLE),
        receipt=receipt.noting(*_unshared(judgments[~repeated])),
        fixed_kind="anaphora",
    )


def receipt_of(rows: Mapping[ChainFile, int]) -> Receipt:
    """The files with their counts of judgments, and a note on any whose encoding was a guess."""
    sources = (
        SourceRead(file.source.name, file.format + ", gold" * file.gold, count)
        for file, count in sorted(rows.items(), key=lambda pair: pair[0].source.name)
    )
    guessed = [file for file in rows if not file.encoding.startswith(("utf", "ascii"))]
    notes = [
        f"{file.source.name} was read as {file.encoding}. If letters look wrong, save it as UTF-8."
        for file in guessed[:1]
    ]
    return Receipt(tuple(sources), findings=tuple(notes))


def markable_rows(
    document: str, tokens: Sequence[str], heads: Mapping[Span, Span]
) -> Iterable[MarkableRow]:
    """A row of `MARKABLE` for each span among the keys of `heads`."""
    for (span, head), text in zip(heads.items(), span_texts(tokens, heads), strict=True):
        yield document, markable_id(span), *span, *head, text


def _markables(versions: Sequence[Version]) -> Iterable[MarkableRow]:
    """Every span that someone marked, with the first head that lies inside it."""
    heads: dict[Span, Span] = {}
    for version in versions:
        for mention in version.document.mentions:
            known, head = heads.setdefault(mention.span, (-1, -1)), mention.head
            if known[0] < 0 and head and mention.start <= head[0] <= head[1] <= mention.end:
                heads[mention.span] = head
    return markable_rows(versions[0].name, versions[0].document.tokens, heads)


def _document(version: Version) -> dict[str, object]:
    starts = list(accumulate(map(len, version.document.sentences[:-1]), initial=0))
    tokens = version.document.tokens
    return {"document": version.name, "tokens": tokens, "sentences": starts, "paragraphs": [0]}


def _unshared(judgments: pd.DataFrame) -> list[str]:
    """Notes for the receipt on mentions that not everyone marked, since the model does not measure
    agreement on mentions."""
    people = judgments.groupby("document")["annotator"].nunique()
    marks = judgments.groupby(["document", "markable"]).size()
    missed = marks.lt(people, level="document").sum()
    if not missed:
        return []
    return [
        f"Spans that only some of their document's annotators marked: {missed:,} of "
        f"{len(marks):,}. Not marking a span is no judgment on it."
    ]
