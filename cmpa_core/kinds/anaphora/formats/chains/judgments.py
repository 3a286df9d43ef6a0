"""The annotators' chains as judgments, with the documents and markables that they are about."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Span
from cmpa_core.kinds.anaphora.formats.chains.files import ChainFile
from cmpa_core.kinds.anaphora.formats.chains.layout import Version
from cmpa_core.kinds.anaphora.formats.span_texts import span_texts
from cmpa_core.kinds.anaphora.labels import link_label
from cmpa_core.readers.containers.delimited import encoding_findings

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
        note = f"All chains were taken as {versions[0].annotator!r}'s."
        receipt = receipt.noting(Finding("one_annotator", note))
    markables = [row for group in documents.values() for row in _markables(group)]
    return RawCorpus(
        judgments=judgments[~repeated].reset_index(drop=True),
        documents=pd.DataFrame([_document(group[0]) for group in documents.values()]),
        markables=pd.DataFrame(markables, columns=MARKABLE),
        receipt=receipt.noting(*_unshared(judgments[~repeated])),
        fixed_kind="anaphora",
    )


def receipt_of(rows: Mapping[ChainFile, int], suffix: str = "") -> Receipt:
    """The files with their counts of judgments, and a note on any whose encoding was a guess."""
    sources = (
        SourceRead(file.source.name, file.format + suffix, count)
        for file, count in sorted(rows.items(), key=lambda pair: pair[0].source.name)
    )
    guessed = [each for file in rows for each in encoding_findings(file.source.name, file.encoding)]
    return Receipt(tuple(sources), findings=tuple(guessed[:1]))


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


def _unshared(judgments: pd.DataFrame) -> list[Finding]:
    """Notes for the receipt on mentions that not everyone marked, since the model does not measure
    agreement on mentions."""
    people = judgments.groupby("document")["annotator"].nunique()
    marks = judgments.groupby(["document", "markable"]).size()
    missed = marks.lt(people, level="document").sum()
    if not missed:
        return []
    note = (
        f"Spans that only some of their document's annotators marked: {missed:,} of "
        f"{len(marks):,}. Not marking a span is no judgment on it."
    )
    return [Finding("spans_not_shared", note)]


class Labelled(NamedTuple):
    """A mention and the line on which it opens. A span's second mention has no label."""

    mention: Mention
    line: int
    label: str


def markable_id(span: Span) -> str:
    """`m7` for the seventh token, `m7_9` up to the ninth: the same whoever else has annotated."""
    first, last = span
    return f"m{first + 1}" if first == last else f"m{first + 1}_{last + 1}"


def labelled(document: Document, name: Callable[[Span], str] = markable_id) -> Iterator[Labelled]:
    """A label for each mention.

    A chain's first is DN, or links to its split antecedents; each later one links to the previous.
    """
    firsts: dict[Span, int] = {}
    chains: dict[str, list[int]] = {}
    for at, mention in enumerate(document.mentions):
        if firsts.setdefault(mention.span, at) == at and mention.refers:
            chains.setdefault(mention.entity, []).append(at)

    def nearest(entity: str, at: int) -> str:
        """The entity's last mention before `at`, or else its first."""
        chain = chains[entity]
        return name(document.mentions[chain[max(bisect_left(chain, at) - 1, 0)]].span)

    for at, mention in enumerate(document.mentions):
        if firsts[mention.span] != at:
            label = ""
        elif not mention.refers:
            label = mention.kind
        elif chains[mention.entity][0] != at:
            label = link_label([nearest(mention.entity, at)])
        else:
            members = document.sets.get(mention.entity, ())
            members = [each for each in members if each in chains and each != mention.entity]
            label = "DN"
            if len(members) > 1:
                label = link_label([nearest(member, at) for member in members])
        yield Labelled(mention, document.lines[mention.start], label)
