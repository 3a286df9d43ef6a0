"""CoNLL-UA, the Universal Anaphora format, with non-referring markables and split antecedents."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles.brackets import (
    OpenDocument,
    brackets_of,
    columns_of,
    new_document,
)
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Document, Mention, Span
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Losses, Written, in_words
from cmpa_core.kinds.anaphora.formats.chainfiles.recognition import CONLL_UA, lines_of
from cmpa_core.kinds.anaphora.formats.chainfiles.trimming import (
    Capacity,
    escaped,
    numbering,
    trimmed,
)

_HOLDS = Capacity(crossing="none", non_referring=True, sets=True)
_COLUMNS = (
    "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC "
    "IDENTITY BRIDGING DISCOURSE_DEIXIS REFERENCE NOM_SEM"
)
_BEFORE, _AFTER = "\t".join("_" * 8), "\t".join("_" * 4)
_SEM_TYPES = {"DN": "dn", "DO": "do", "NR": "expletive", "PR": "predicate"}
_PSEUDO = "-Pseudo"
_RESERVED = re.compile(r"[\s()|%]")
_DECLARATION = re.compile(r"# *global\.columns *=(.*)")
_BRACKET = re.compile(r"\(([^()]+)(\))?|\)")
_MIN = re.compile(r"([0-9]{1,9})(?:,([0-9]{1,9}))?")


def write(documents: Iterable[Document]) -> Written:
    """Fifteen columns between tabs. `Source` in IDENTITY says who gave a markable's label."""
    lost = Losses()
    lines = [f"# global.columns = {_COLUMNS}\n"]
    for document in trimmed(documents, _HOLDS, lost):
        lines += _document_lines(document, lost)
    return Written("".join(lines), in_words(lost))


def _document_lines(document: Document, lost: Losses) -> Iterator[str]:
    marks = _marks(document, lost)
    cells = {
        position: ")" * len(closing)
        + "".join(f"({marks[mention.span]}" for mention in opening)
        + "".join(f"({marks[mention.span]})" for mention in single)
        for position, (opening, single, closing) in brackets_of(document).items()
    }
    yield f"# newdoc id = {document.name}\n"
    start = 0
    for number, sentence in enumerate(document.sentences, 1):
        yield f"# sent_id = {document.name}-{number}\n# text = {' '.join(sentence)}\n"
        for at, token in enumerate(sentence, start):
            yield f"{at + 1}\t{token}\t{_BEFORE}\t{cells.get(at, '_')}\t{_AFTER}\n"
        yield "\n"
        start += len(sentence)


def _marks(document: Document, lost: Losses) -> dict[Span, str]:
    number, plurals = numbering(document, 1), _plurals(document)
    marks = {}
    for mention in document.mentions:
        markable = mention.markable or f"markable_{mention.start + 1}_{mention.end + 1}"
        mark = f"EntityID={number[mention.entity]}{'' if mention.refers else _PSEUDO}"
        mark += f"|MarkableID={escaped(markable, _RESERVED, lost)}"
        if mention.head:
            mark += f"|Min={','.join(str(at + 1) for at in dict.fromkeys(mention.head))}"
        if mention.kind:
            mark += f"|SemType={_SEM_TYPES[mention.kind]}"
        if mention.span in plurals:
            mark += f"|ElementOf={','.join(str(number[each]) for each in plurals[mention.span])}"
        marks[mention.span] = f"{mark}|Source={mention.source}" if mention.source else mark
    return marks


def _plurals(document: Document) -> dict[Span, list[str]]:
    """The split antecedents that each mention is part of.

    A member entity is represented by its last mention before the plural.
    """
    plurals: dict[Span, list[str]] = {}
    entities = document.entities() if document.sets else {}
    for plural, members in document.sets.items():
        for member in members:
            earlier = (span for span in entities[member] if span < entities[plural][0])
            plurals.setdefault(max(earlier, default=entities[member][0]), []).append(plural)
    return plurals


def parse(text: str, source: str | None = None) -> list[Document]:
    """The IDENTITY column; brackets that share a MarkableID are one discontinuous mention."""
    drafts: list[OpenDocument] = []
    names = _COLUMNS.split()
    for number, line in lines_of(text, CONLL_UA, source):
        if line.startswith("#"):
            if declared := _DECLARATION.match(line):
                names = declared[1].split()
                if not {"FORM", "IDENTITY"} <= set(names):
                    cause = "The columns do not include FORM and IDENTITY."
                    raise InputError(cause, "Give a file in CoNLL-UA.", source, number)
            elif (name := new_document(line)) is not None:
                drafts.append(OpenDocument(name, source, number))
        elif line:
            drafts = drafts or [OpenDocument("", source, number)]
            _read_token(drafts[-1], line, names, number)
        elif drafts:
            drafts[-1].end_sentence()
    if not drafts:
        raise InputError("It holds no document.", "Give a file in CoNLL-UA.", source)
    return [draft.finish() for draft in drafts]


def _read_token(draft: OpenDocument, line: str, names: list[str], number: int) -> None:
    form, identity = names.index("FORM"), names.index("IDENTITY")
    cells = line.split("\t")
    if len(cells) != len(names):
        cells = columns_of(line)
    if len(cells) <= max(form, identity):
        cause = f"This line has {len(cells)} columns, and IDENTITY is column {identity + 1}."
        raise draft.error(cause, "Write _ in each empty column.", number)
    if "-" in cells[0]:  # the surface form of several words
        return
    draft.add_token(cells[form].strip(" "), number)
    if (marks := cells[identity].strip(" ")) != "_":
        for bracket in draft.pieces(marks, _BRACKET, "(EntityID=1|MarkableID=m1 and )"):
            if bracket[1]:
                _open(draft, bracket[1])
            if bracket[0].endswith(")"):
                draft.close("")


def _open(draft: OpenDocument, mark: str) -> None:
    fields = {key: value for key, _, value in (pair.partition("=") for pair in mark.split("|"))}
    entity, markable = fields.get("EntityID"), unquote(fields.get("MarkableID", ""))
    if not entity:
        raise draft.error("A markable has no EntityID.", "Start it with (EntityID=….")
    sem_type = fields.get("SemType", "")
    kind = {"dn": "DN", "do": "DO"}.get(sem_type, "")
    if entity.endswith(_PSEUDO):
        kind = "PR" if sem_type == "predicate" else "NR"
    least = _MIN.match(fields.get("Min", ""))
    head = (int(least[1]) - 1, int(least[2] or least[1]) - 1) if least else None
    at = draft.position
    mention = Mention(at, at, entity, markable, head, kind, fields.get("Source", ""))
    draft.open("", mention, f"{entity}|{markable}" if markable else None)
    for plural in filter(None, fields.get("ElementOf", "").split(",")):
        draft.add_member(plural, entity)
