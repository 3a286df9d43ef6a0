"""From whatever the user gives to documents: with chains to learn from, or with text to resolve."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from cmpa_core.analysis.result import Analysis
from cmpa_core.api.fitting import fit
from cmpa_core.api.loading import load
from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention
from cmpa_core.kinds.anaphora.labels import Anaphora
from cmpa_core.kinds.anaphora.release import documents_of
from cmpa_core.project import Project
from cmpa_core.resolver import files
from cmpa_core.review.curation import Curation

Crowd = Corpus | Analysis | Curation | Project
Input = str | Path | Document | Crowd


def to_learn_from(inputs: Sequence[Input]) -> list[Document]:
    """The documents that have mentions. A crowd gives its silver chains, and never its gold."""
    documents = []
    for each in _opened(inputs, plain_text=False):
        documents += [each] if isinstance(each, Document) else documents_of(_curation(each))[0]
    if not any(document.mentions for document in documents):
        raise InputError("No document has a mention to learn from.", "Give annotated documents.")
    return [document for document in documents if document.mentions]


def to_resolve(inputs: Sequence[Input], *, given_mentions: bool) -> list[Document]:
    """Every document. A corpus's mentions are its markables, whether or not anyone judged them."""
    documents = []
    for each in _opened(inputs, plain_text=not given_mentions):
        documents += [each] if isinstance(each, Document) else _marked(_corpus(each))
    if given_mentions and not any(document.mentions for document in documents):
        raise InputError("The input has no mentions to link.", "Leave out --given-mentions.")
    return documents


def _opened(inputs: Sequence[Input], *, plain_text: bool) -> Iterator[Document | Crowd]:
    if not inputs:
        raise InputError("There is nothing to read.", "Name an INPUT, or give --project NAME.")
    paths = [each for each in inputs if isinstance(each, str | Path)]
    found = files.read(paths, plain_text=plain_text)
    yield from found.documents
    if found.judgments:
        yield load(*found.judgments)
    for each in inputs:
        if isinstance(each, Document | Crowd):
            yield each
        elif not isinstance(each, str | Path):
            cause = f"A {type(each).__name__} cannot be read."
            raise InputError(cause, "Give paths, documents or corpora, each as its own argument.")


def _corpus(crowd: Crowd) -> Corpus:
    if isinstance(crowd, Project):
        crowd = crowd.corpus()
    corpus = crowd if isinstance(crowd, Corpus) else crowd.corpus
    if not isinstance(corpus.kind, Anaphora):
        raise InputError("These labels make no coreference chains.", "Give an anaphora corpus.")
    if not corpus.has_text:
        remedy = "Give MAS-XML or chain files, which hold the text."
        raise InputError(
            "The resolver reads the documents' text, and this corpus has none.", remedy
        )
    return corpus


def _curation(crowd: Crowd) -> Curation:
    corpus = _corpus(crowd)
    if isinstance(crowd, Project):
        return crowd.curation()
    if isinstance(crowd, Curation):
        return crowd
    return Curation(crowd if isinstance(crowd, Analysis) else fit(corpus))


def _marked(corpus: Corpus) -> list[Document]:
    shown = corpus.markables[~corpus.markables["hidden"]]
    mentions: dict[str, list[Mention]] = {}
    columns = (shown[name].tolist() for name in ("document", "markable", "start", "end"))
    for name, markable, start, end in zip(*columns, strict=True):
        mentions.setdefault(name, []).append(Mention(start, end, markable, markable))
    return [
        Document(
            name,
            [tokens[start:end] for start, end in pairwise(sorted({0, *starts, len(tokens)}))],
            [each for each in mentions.get(name, ()) if 0 <= each.start <= each.end < len(tokens)],
        )
        for name, tokens, starts in corpus.documents[["document", "tokens", "sentences"]].to_numpy()
        if tokens
    ]
