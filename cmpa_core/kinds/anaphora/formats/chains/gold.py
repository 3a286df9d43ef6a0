"""Gold chains, laid over any documents that have tokens: those of chain files or of MAS-XML."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Span
from cmpa_core.kinds.anaphora.formats.chains.alignment import difference
from cmpa_core.kinds.anaphora.formats.chains.files import ChainFile
from cmpa_core.kinds.anaphora.formats.chains.judgments import (
    MARKABLE,
    MarkableRow,
    markable_rows,
    receipt_of,
)
from cmpa_core.kinds.anaphora.formats.chains.layout import Version, comparable, part_name
from cmpa_core.kinds.anaphora.formats.chains.links import labelled, markable_id
from cmpa_core.readers.broken import Breakages

_GOLD = ["document", "markable", "label", "chain", "source", "line", "overrides"]


class _Text(NamedTuple):
    """A document of the corpus, with the id of each span that is a markable."""

    tokens: list[str]
    words: tuple[str, ...]
    ids: dict[Span, str]


def with_gold(
    files: Sequence[ChainFile], parts: Sequence[RawCorpus], broken: Breakages
) -> RawCorpus:
    """The gold of these files for the documents of `parts`, and the markables only gold has."""
    texts = _texts(parts)
    by_words = _by_words(texts)
    versions: dict[str, Version] = {}
    unknown: list[Version] = []
    for file in sorted(files, key=lambda file: not file.given_as_gold):
        with broken.catching(needed=file.given_as_gold and not file.source.found):
            found = [_matched(file, each, texts, by_words) for each in file.documents]
            unknown += [version for version in found if version.name not in texts]
            known = [version for version in found if version.name in texts]
            versions |= {
                each.name: _preferred_gold(versions.get(each.name), each) for each in known
            }
    if unknown and not versions and unknown[0].file.given_as_gold:
        cause = "None of its documents has the name or the text of a document of the corpus."
        remedy = "Gold chains need judgments that come with text; for a table, give a gold table."
        raise InputError(cause, remedy, unknown[0].source)

    added = [row for name, each in versions.items() for row in _unmarked(each, texts[name])]
    rows = [row for name, each in versions.items() for row in _rows(each, texts[name])]
    receipt = receipt_of(dict.fromkeys((version.file for version in versions.values()), 0))
    if unknown:
        receipt = receipt.noting(
            f"Documents with gold chains but no judgments: {len(unknown):,}, such as "
            f"{unknown[0].name!r} in {unknown[0].source}."
        )
    if added:
        receipt = receipt.noting(f"Gold mentions that no annotator marked: {len(added):,}.")
    return RawCorpus(
        gold=pd.DataFrame(rows, columns=_GOLD),
        markables=pd.DataFrame(added, columns=MARKABLE),
        receipt=receipt,
    )


def labels_over(file: ChainFile, parts: Sequence[RawCorpus]) -> tuple[pd.DataFrame, list[str]]:
    """A file's labels under the ids of `parts`, and the names of the documents that they lack."""
    texts = _texts(parts)
    by_words = _by_words(texts)
    found = [_matched(file, each, texts, by_words) for each in file.documents]
    rows = [row for each in found for row in _rows(each, texts.get(each.name) or _Text([], (), {}))]
    return pd.DataFrame(rows, columns=_GOLD), [
        each.name for each in found if each.name not in texts
    ]


def _by_words(texts: dict[str, _Text]) -> dict[tuple[str, ...], list[str]]:
    names = defaultdict(list)
    for name, text in texts.items():
        names[text.words].append(name)
    return names


def _texts(parts: Sequence[RawCorpus]) -> dict[str, _Text]:
    texts: dict[str, _Text] = {}
    for part in (
        part for part in parts if "tokens" in part.documents and "start" in part.markables
    ):
        own = {
            name: _Text(tokens, comparable(tokens), {})
            for name, tokens in part.documents[["document", "tokens"]].itertuples(index=False)
        }
        placed = part.markables[["document", "markable", "start", "end"]]
        for name, markable, start, end in placed.itertuples(index=False):
            own[name].ids.setdefault((start, end), markable)
        texts |= own
    return texts


def _matched(
    file: ChainFile,
    document: Document,
    texts: dict[str, _Text],
    by_words: dict[tuple[str, ...], list[str]],
) -> Version:
    """The document under its name in the corpus: found by its text, and failing that by name."""
    places = (file.folder, file.stem) if len({each.name for each in file.documents}) == 1 else ()
    spellings = (*places, document.name) if file.in_export else (document.name, *places)
    names = [part_name(spelling, document) for spelling in spellings]
    if alike := by_words.get(comparable(document.tokens)):
        return Version(
            next((name for name in names if name in alike), alike[0]), "", document, file
        )
    version = Version(next((name for name in names if name in texts), names[0]), "", document, file)
    if version.name in texts:
        raise difference(version, texts[version.name].words, "the annotators' text")
    return version


def _preferred_gold(earlier: Version | None, later: Version) -> Version:
    """Choose between gold files for one document.

    A file that the user passed as gold takes precedence.
    """
    if earlier is None:
        return later
    if earlier.file.given_as_gold == later.file.given_as_gold and (
        earlier.document.mentions != later.document.mentions
    ):
        cause = f"Other gold chains for the document {later.name!r} are in {earlier.source}."
        raise InputError(cause, "Keep one of the two.", later.source)
    return earlier


def _unmarked(version: Version, text: _Text) -> Iterator[MarkableRow]:
    spans = (mention.span for mention in version.document.mentions if mention.span not in text.ids)
    yield from markable_rows(version.name, text.tokens, dict.fromkeys(spans, (-1, -1)))


def _rows(version: Version, text: _Text) -> Iterator[tuple[object, ...]]:
    def name(span: Span) -> str:
        return text.ids.get(span) or markable_id(span)

    overrides = version.file.given_as_gold
    for mention, line, label in labelled(version.document, name):
        if label:
            chain = mention.entity if mention.refers else ""
            yield version.name, name(mention.span), label, chain, version.source, line, overrides
