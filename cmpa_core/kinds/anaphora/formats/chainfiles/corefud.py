"""CorefUD: CoNLL-U with entities and split antecedents in the MISC column."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles.brackets import (
    OpenDocument,
    brackets_of,
    new_document,
)
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Losses, Written, in_words
from cmpa_core.kinds.anaphora.formats.chainfiles.recognition import COREFUD, lines_of
from cmpa_core.kinds.anaphora.formats.chainfiles.trimming import (
    Capacity,
    escaped,
    numbering,
    trimmed,
)

_HOLDS = Capacity(crossing="of different entities", sets=True, across_sentences=False)
_FIELDS = "eid-etype-head-other"
# The text is not parsed, but CoNLL-U needs a tree: every other word hangs from the first.
_ROOT, _DEPENDENT = "_\tX\t_\t_\t0\troot\t_", "_\tX\t_\t_\t1\tdep\t_"
_WIDTH = 10
_RESERVED = re.compile(r"[\s()|%,-]")
_DECLARATION = re.compile(r"# *global\.Entity *= *(.*)")
_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
_PIECE = re.compile(r"(.+)\[([0-9]+)/([0-9]+)\]")
_MEMBER = re.compile(r"([^<,]+)<([^<,]+),?")
_NUMBER = re.compile(r"[1-9][0-9]{0,8}")


def write(documents: Iterable[Document]) -> Written:
    """Entities are numbered through the file. `other` holds a mention's markable id and source."""
    lost = Losses()
    lines: list[str] = []
    entities = 0
    for index, document in enumerate(trimmed(documents, _HOLDS, lost), 1):
        if document.sentences:  # CoNLL-U has no place for a document without one
            eids = {name: f"e{each}" for name, each in numbering(document, entities + 1).items()}
            entities += len(eids)
            lines += _document_lines(document, index, _cells(document, eids, lost))
    return Written("".join(lines), in_words(lost))


def _document_lines(document: Document, index: int, cells: dict[int, str]) -> Iterator[str]:
    yield f"# newdoc id = {document.name}\n# global.Entity = {_FIELDS}\n"
    start = 0
    for number, sentence in enumerate(document.sentences, 1):
        yield f"# sent_id = d{index}-s{number}\n# text = {' '.join(sentence)}\n"
        for at, token in enumerate(sentence):
            syntax = _DEPENDENT if at else _ROOT
            yield f"{at + 1}\t{token}\t{syntax}\t{cells.get(start + at, '_')}\n"
        yield "\n"
        start += len(sentence)


def _cells(document: Document, eids: dict[str, str], lost: Losses) -> dict[int, str]:
    cells = {}
    for position, (opening, single, closing) in brackets_of(document).items():
        opens = "".join(f"({_mark(mention, eids, lost)}" for mention in opening)
        alone = "".join(f"({_mark(mention, eids, lost)})" for mention in single)
        closes = "".join(f"{eids[mention.entity]})" for mention in closing)
        cells[position] = f"Entity={closes + opens + alone if opens else alone + closes}"
    entities = document.entities() if document.sets else {}
    splits: dict[int, list[str]] = {}
    for plural, members in document.sets.items():
        pairs = [f"{eids[member]}<{eids[plural]}" for member in members]
        splits.setdefault(entities[plural][0][0], []).extend(pairs)
    for position, pairs in splits.items():
        cells[position] += f"|SplitAnte={','.join(pairs)}"
    return cells


def _mark(mention: Mention, eids: dict[str, str], lost: Losses) -> str:
    """The head is one word: the last of a longer head, or the first of a mention that has none."""
    inside = mention.head and mention.start <= mention.head[1] <= mention.end
    head = mention.head[1] - mention.start + 1 if mention.head and inside else 1
    facts = {"markable": escaped(mention.markable, _RESERVED, lost), "source": mention.source}
    other = ",".join(f"{key}:{value}" for key, value in facts.items() if value)
    return f"{eids[mention.entity]}--{head}-{other}".removesuffix("-")


def parse(text: str, source: str | None = None) -> list[Document]:
    """An empty node counts as a token, and the surface form of several words does not."""
    drafts: list[OpenDocument] = []
    fields: list[str] = []
    latest: dict[str, str] = {}
    for number, line in lines_of(text, COREFUD, source):
        if line.startswith("#"):
            if declared := _DECLARATION.match(line):
                fields = declared[1].replace("GRP", "eid").split("-")
            elif (name := new_document(line)) is not None:
                drafts.append(OpenDocument(name, source, number))
        elif line:
            drafts = drafts or [OpenDocument("", source, number)]
            _read_token(drafts[-1], line.split("\t"), number, fields, latest)
        elif drafts:
            drafts[-1].end_sentence()
    if not drafts:
        raise InputError("It holds no document.", "Give a file in CorefUD.", source)
    return [draft.finish() for draft in drafts]


def _read_token(
    draft: OpenDocument, cells: list[str], line: int, fields: list[str], latest: dict[str, str]
) -> None:
    if len(cells) != _WIDTH:
        cause = f"This line has {len(cells)} columns."
        raise draft.error(cause, f"CoNLL-U has {_WIDTH}, with tabs between them.", line)
    if "-" in cells[0]:
        return
    draft.add_token(cells[1], line)
    for fact in cells[-1].split("|"):
        key, _, value = fact.partition("=")
        if key == "Entity":
            for bracket in draft.pieces(value, _BRACKET, "(e1-person-1 and e1)"):
                eid = _open(draft, bracket[1], fields, latest) if bracket[1] else bracket[3]
                if bracket[0].endswith(")"):
                    draft.close(eid)
        elif key == "SplitAnte":
            for pair in draft.pieces(value, _MEMBER, "e1<e3,e2<e3"):
                draft.add_member(pair[2], pair[1])


def _open(draft: OpenDocument, mark: str, fields: list[str], latest: dict[str, str]) -> str:
    """Start a mention and give its id. `latest` names each entity's last discontinuous one."""
    values = dict(zip(fields, mark.split("-"), strict=False))
    if not (eid := values.get("eid")):
        remedy = f"Declare the fields above the first sentence: '# global.Entity = {_FIELDS}'."
        raise draft.error("A mention has no entity id.", remedy)
    entity, whole, at = eid, None, draft.position
    if piece := _PIECE.fullmatch(eid):
        entity, series = piece[1], f"{piece[1]}/{piece[3]}"
        if piece[2] == "1":
            latest[series] = f"{series} at {at}"
        whole = latest.get(series)
    head = None
    if not piece and _NUMBER.fullmatch(values.get("head", "")):
        head = (at + int(values["head"]) - 1, at + int(values["head"]) - 1)
    pairs = (pair.partition(":") for pair in values.get("other", "").split(","))
    other = {key: unquote(value) for key, _, value in pairs}
    mention = Mention(
        at, at, entity, other.get("markable", ""), head, source=other.get("source", "")
    )
    draft.open(eid, mention, whole)
    return eid
