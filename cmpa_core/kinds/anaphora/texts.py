"""The markables to ask about: those that a file marks, or else those that the pipeline proposes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, count
from pathlib import PurePosixPath

import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.corpus.columns import counted
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.kinds.anaphora.formats.chains.files import holds_chains, read_chain_file
from cmpa_core.kinds.anaphora.formats.chains.layout import part_name
from cmpa_core.kinds.anaphora.formats.masxml import holds_masxml, read_masxml
from cmpa_core.kinds.anaphora.formats.span_texts import span_texts
from cmpa_core.kinds.anaphora.pipeline import parse_text
from cmpa_core.readers.containers.delimited import decode, encoding_findings
from cmpa_core.readers.kind_texts import KindTexts
from cmpa_core.readers.recipe import EDITION
from cmpa_core.readers.sources import Source

_PLAIN = (".txt", ".text")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".gz")

_Reader = Callable[[Source], Iterator[RawCorpus]]
"""Gives each document of a file."""


class AnaphoraTexts(KindTexts):
    """MAS-XML, the CoNLL family and plain texts."""

    def read(self, sources: Sequence[Source], progress: Progress) -> RawCorpus | None:
        chosen = _with_readers(sources)
        if not chosen:
            return None
        documents: list[RawCorpus] = []
        for done, (source, reader) in enumerate(chosen.items()):
            progress(f"Finding the markables of {source.name}", done / len(chosen))
            documents += reader(source)
        raw = RawCorpus.merge(_each_text_once([it for it in documents if len(it.markables)]))
        if raw.markables.empty:
            name = sources[0].name if len(sources) == 1 else None
            raise InputError("No markables were found.", "Give English prose.", name)
        bare = [each.documents["document"][0] for each in documents if each.markables.empty]
        skipped = [each.name for each in sources if each not in chosen]
        receipt = raw.receipt.noting(
            *counted("no_markables", "Texts left out for lack of markables", pd.Series(bare)),
            *counted("not_texts", "Other files that were skipped", pd.Series(skipped)),
        )
        return replace(raw, receipt=receipt, fixed_kind="anaphora")


TEXTS = AnaphoraTexts


def _with_readers(sources: Sequence[Source]) -> dict[Source, _Reader]:
    """The files to read. Of a folder, only the richest format: a release has each text in all."""
    readers = {source: reader for source in sources if (reader := _reader_of(source))}
    others = [each for each in sources if each not in readers]
    richest = next((it for it in (_masxml, _chains) if it in readers.values()), _plain)
    if richest is _plain and any(_suffix(each) in _TABLES for each in others):
        return {}  # such as a README beside a table of items
    if readers and (named := [each for each in others if not each.found]):
        remedy = "Give .txt files, MAS-XML or files of the CoNLL family."
        raise InputError("It is no text, unlike the other files.", remedy, named[0].name)
    return {it: reader for it, reader in readers.items() if reader is richest or not it.found}


def _reader_of(source: Source) -> _Reader | None:
    if holds_masxml(source):
        return _masxml
    if holds_chains(source):
        return _chains
    header = source.head().splitlines()[:1]
    is_table = any(b"\t" in line.strip() for line in header)
    return _plain if _suffix(source) in _PLAIN and not is_table else None


def _suffix(source: Source) -> str:
    return PurePosixPath(source.name).suffix.lower()


def _masxml(source: Source) -> Iterator[RawCorpus]:
    whole = read_masxml(source, unjudged=True)
    receipt = Receipt()
    if judged := len(whole.judgments):
        note = f"The {judged:,} judgments in {source.name} were not taken."
        remedy = "To go on from them, open the file as a project first."
        receipt = receipt.noting(Finding("judgments_not_taken", note, remedy=remedy))
    placed = whole.markables[whole.markables["start"] >= 0]
    yield RawCorpus(documents=whole.documents, markables=placed, gold=whole.gold, receipt=receipt)


def _chains(source: Source) -> Iterator[RawCorpus]:
    file = read_chain_file(source, EDITION)
    for document in file.documents:
        yield _rows(part_name(document.name.strip("- ") or file.stem, document), document, [0])


def _plain(source: Source) -> Iterator[RawCorpus]:
    text, encoding = decode(source.read())
    if "\0" in text:
        raise InputError("It is not plain text.", "Save it as text, in UTF-8.", source.name)
    limits.check_limit(len(text), limits.MAX_TEXT_CHARACTERS, "characters", source.name)
    name = str(PurePosixPath(source.name).with_suffix("")).strip()
    document, paragraphs = parse_text(name, text)
    receipt = Receipt().noting(*encoding_findings(source.name, encoding))
    yield replace(_rows(name, document, paragraphs), receipt=receipt)


def _rows(name: str, document: Document, paragraphs: list[int]) -> RawCorpus:
    """One document, with each span once."""
    tokens = document.tokens
    sentences = list(accumulate(map(len, document.sentences), initial=0))[:-1]
    layout = {"tokens": tokens, "sentences": sentences, "paragraphs": paragraphs}
    heads = {mention.span: mention.head or (-1, -1) for mention in document.mentions}
    markables = pd.DataFrame(
        [(*span, *head) for span, head in heads.items()],
        columns=["start", "end", "head_start", "head_end"],
    ).assign(
        document=name,
        markable=[f"m{number}" for number in range(1, len(heads) + 1)],
        text=span_texts(tokens, heads),
        hidden=False,
    )
    return RawCorpus(documents=pd.DataFrame([{"document": name} | layout]), markables=markables)


def _each_text_once(documents: Sequence[RawCorpus]) -> list[RawCorpus]:
    """Copies of a text become a note, and different texts of one name are numbered."""
    kept, copies = [], []
    texts: set[tuple[str, ...]] = set()
    taken: set[str] = set()
    for each in documents:
        name, tokens = each.documents.iloc[0][["document", "tokens"]]
        if tuple(tokens) in texts:
            copies.append(name)
            continue
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        name = next(it for it in numbered if it not in taken)
        texts.add(tuple(tokens))
        taken.add(name)
        tables = ("documents", "markables", "gold")
        kept.append(replace(each, **{it: getattr(each, it).assign(document=name) for it in tables}))
    notes = counted("copy_skipped", "Copies of a text that were skipped", pd.Series(copies))
    return [*kept, RawCorpus(receipt=Receipt().noting(*notes))]
