"""CoNLL-2012: a token a line, the word in the fourth column and chain numbers in the last."""

import re
from collections.abc import Iterable, Iterator

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles.brackets import (
    OpenDocument,
    brackets_of,
    columns_of,
)
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Loss, Losses, Written, in_words
from cmpa_core.kinds.anaphora.formats.chainfiles.recognition import CONLL_2012, lines_of
from cmpa_core.kinds.anaphora.formats.chainfiles.trimming import Capacity, numbering, trimmed

_HOLDS = Capacity(crossing="of different entities", parts=True)
_SOURCE = Loss("label from a person", "labels from people", "used, but not marked as such")
_BEGIN = re.compile(r"# ?begin document *(.*)")
_TITLE = re.compile(r"\((.*)\);?(?:[ \t]*part[ \t]+([0-9]{1,9}))?")
_END = re.compile(r"# ?end document")
_BRACKET = re.compile(r"(?:\((\w+)(\))?|(\w+)\))\|*")  # INCEpTION leaves spare bars
_UNUSED = "-\t-\t-\t-\t-\t-\t*"  # tag, parse, lemma, frameset, sense, speaker, named entity
_WORD = 3


def write(documents: Iterable[Document]) -> Written:
    """Twelve columns between tabs, with chains numbered from 0 in each document."""
    lost = Losses()
    lines: list[str] = []
    for document in trimmed(documents, _HOLDS, lost):
        lost[_SOURCE] += sum(mention.source == "person" for mention in document.mentions)
        lines += _document_lines(document)
    return Written("".join(lines), in_words(lost))


def _document_lines(document: Document) -> Iterator[str]:
    number = numbering(document, 0)
    cells = {
        position: "|".join(
            [f"({number[mention.entity]}" for mention in opening]
            + [f"({number[mention.entity]})" for mention in single]
            + [f"{number[mention.entity]})" for mention in closing]
        )
        for position, (opening, single, closing) in brackets_of(document).items()
    }
    yield f"#begin document ({document.name}); part {document.part:03}\n"
    start, lead = 0, f"{document.name}\t{document.part}"
    for sentence in document.sentences:
        for at, token in enumerate(sentence):
            yield f"{lead}\t{at}\t{token}\t{_UNUSED}\t{cells.get(start + at, '-')}\n"
        yield "\n"
        start += len(sentence)
    yield "#end document\n"


def parse(text: str, source: str | None = None, word: int = _WORD) -> list[Document]:
    """A document for each part. Rows too short for the column `word` give the token `_`."""
    documents: list[Document] = []
    draft, begun = None, 0
    for number, line in lines_of(text, CONLL_2012, source):
        if begin := _BEGIN.match(line):
            if draft:
                raise _unended(source, begun)
            title, begun = _TITLE.fullmatch(begin[1]), number
            name, part = (title[1], int(title[2] or 0)) if title else (begin[1], 0)
            draft = OpenDocument(name, source, number, part)
        elif draft is None:
            if line and not line.startswith("#"):
                remedy = "In CoNLL-2012 a document starts with '#begin document (id); part 000'."
                raise InputError("This line is outside any document.", remedy, source, number)
        elif _END.match(line):
            documents.append(draft.finish())
            draft = None
        elif not line:
            draft.end_sentence()
        elif not line.startswith("#"):
            _read_token(draft, line, number, word)
    if draft:
        raise _unended(source, begun)
    if not documents:
        raise InputError("It holds no document.", "Give a file in CoNLL-2012.", source)
    return documents


def _unended(source: str | None, line: int) -> InputError:
    remedy = "Check that the file is complete, and add '#end document'."
    return InputError("The document that begins here has no end.", remedy, source, line)


def _read_token(draft: OpenDocument, line: str, number: int, word: int) -> None:
    # Spaces in the document's name do not separate columns.
    if " " in draft.name and line.startswith(draft.name):
        line = "_" + line.removeprefix(draft.name)
    cells = columns_of(line)
    draft.add_token(cells[word] if len(cells) > word + 1 else "_", number)
    if cells[-1] in ("-", "_"):
        return
    for bracket in draft.pieces(cells[-1], _BRACKET, "-, (1), (2 or 2), in the last column"):
        opens, alone, closes = bracket.groups()
        if opens:
            draft.open(opens, Mention(draft.position, draft.position, opens))
        if alone or closes:
            draft.close(opens or closes)
