"""Gold's and machines' chains, laid over people's documents: those of chain files or MAS-XML."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Span
from cmpa_core.kinds.anaphora.formats.chains.alignment import difference
from cmpa_core.kinds.anaphora.formats.chains.files import ChainFile
from cmpa_core.kinds.anaphora.formats.chains.judgments import (
    MARKABLE,
    MarkableRow,
    labelled,
    markable_id,
    markable_rows,
    receipt_of,
)
from cmpa_core.kinds.anaphora.formats.chains.layout import Version, comparable, part_name
from cmpa_core.kinds.anaphora.labels import antecedents_of
from cmpa_core.readers.broken import Breakages

Words = Mapping[str, tuple[str, ...]]
"""The `comparable` tokens of each document, by its name."""

_GOLD = ["document", "markable", "label", "chain", "source", "line", "overrides"]


class _Text(NamedTuple):
    """A document of the corpus, with the id of each span that is a markable."""

    tokens: list[str]
    words: tuple[str, ...]
    ids: dict[Span, str]


def words_of(parts: Sequence[RawCorpus]) -> Words:
    """The words of each document in these parts."""
    return {name: text.words for name, text in _texts(parts).items()}


def matched(file: ChainFile, words: Words) -> list[Version]:
    """Each document under its name in the corpus: found by its text, and failing that by name."""
    return _matched(file, words, _by_words(words))


def gold_versions(files: Sequence[ChainFile], words: Words, broken: Breakages) -> list[Version]:
    """The gold to use for each document that has these `words`, and any for other documents."""
    by_words = _by_words(words)
    versions: dict[str, Version] = {}
    unknown: list[Version] = []
    for file in sorted(files, key=lambda file: not file.given_as_gold):
        with broken.catching(needed=file.source.needed):
            found = _matched(file, words, by_words)
            unknown += [version for version in found if version.name not in words]
            known = [version for version in found if version.name in words]
            versions |= {
                each.name: _preferred_gold(versions.get(each.name), each) for each in known
            }
    if unknown and not versions and unknown[0].file.given_as_gold:
        cause = "None of its documents has the name or the text of a document of the corpus."
        remedy = "Gold chains need judgments that come with text; for a table, give a gold table."
        raise InputError(cause, remedy, unknown[0].source)
    return [*versions.values(), *unknown]


def gold_over(versions: Sequence[Version], parts: Sequence[RawCorpus]) -> RawCorpus:
    """The gold for the documents of `parts`, and the markables that only gold has."""
    texts = _texts(parts)
    known, unknown = _known(versions, texts)
    added = [row for each in known for row in _unmarked(each, texts[each.name])]
    rows = [row for each in known for row in _rows(each, texts[each.name])]
    receipt = receipt_of(dict.fromkeys((version.file for version in known), 0), ", gold")
    if unknown:
        note = (
            f"Documents with gold chains but no judgments: {len(unknown):,}, such as "
            f"{unknown[0].name!r} in {unknown[0].source}."
        )
        receipt = receipt.noting(Finding("gold_unjudged", note))
    if added:
        note = f"Gold mentions that no annotator marked: {len(added):,}."
        receipt = receipt.noting(Finding("gold_unmarked", note))
    return RawCorpus(
        gold=pd.DataFrame(rows, columns=_GOLD),
        markables=pd.DataFrame(added, columns=MARKABLE),
        receipt=receipt,
    )


def machine_chains(versions: Sequence[Version], people: Sequence[RawCorpus]) -> RawCorpus:
    """A label for each mention in one machine's file, as judgments under the people's ids."""
    texts = _texts(people)
    _, unknown = _known(versions, texts)
    rows = [
        row for each in versions for row in _rows(each, texts.get(each.name, _Text([], (), {})))
    ]
    labels = pd.DataFrame(rows, columns=_GOLD)
    labels = labels.assign(label=_past_strangers(labels, people), annotator=versions[0].annotator)
    receipt = Receipt((SourceRead(versions[0].source, versions[0].file.format, 0),))
    if unknown:
        note = f"Documents that no person judged: {len(unknown):,}, such as {unknown[0].name!r}."
        receipt = receipt.noting(Finding("machine_unjudged", note))
    return RawCorpus(judgments=labels, receipt=receipt)


def _past_strangers(labels: pd.DataFrame, people: Sequence[RawCorpus]) -> list[str]:
    """The labels, with a link to a mention that only the machine marked passed on along its chain.

    People could not have chosen that mention, so the link would otherwise never agree with theirs.
    """
    key = ["document", "markable"]
    known = {
        (document, markable)
        for part in people
        for document, markable in part.markables.reindex(columns=key).to_numpy()
    }
    onward: dict[tuple[str, str], str] = {}
    passed = []
    for document, markable, label in labels[[*key, "label"]].to_numpy():
        names = antecedents_of(label)
        link = onward.get((document, names[0]), label) if len(names) == 1 else label
        if names and (document, markable) not in known:
            onward[document, markable] = link
        passed.append(link)
    return passed


def _known(
    versions: Sequence[Version], texts: Mapping[str, _Text]
) -> tuple[list[Version], list[Version]]:
    """The versions of documents that people judged, whose words they must have; and the others."""
    known = [each for each in versions if each.name in texts]
    for version in known:
        if version.words != texts[version.name].words:
            raise difference(version, texts[version.name].words, "the annotators' text")
    return known, [each for each in versions if each.name not in texts]


def _by_words(words: Words) -> dict[tuple[str, ...], list[str]]:
    names = defaultdict(list)
    for name, own in words.items():
        names[own].append(name)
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
    file: ChainFile, words: Words, by_words: Mapping[tuple[str, ...], list[str]]
) -> list[Version]:
    places = (file.folder, file.stem) if len({each.name for each in file.documents}) == 1 else ()
    versions = []
    for document in file.documents:
        spellings = (*places, document.name) if file.in_export else (document.name, *places)
        names = [part_name(spelling, document) for spelling in spellings]
        alike = by_words.get(comparable(document.tokens))
        name = next((name for name in names if name in (alike or words)), (alike or names)[0])
        versions.append(Version(name, "", document, file))
        if not alike and name in words:
            raise difference(versions[-1], words[name], "the annotators' text")
    return versions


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
