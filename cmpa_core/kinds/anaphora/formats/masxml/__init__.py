"""Phrase Detectives MAS-XML, in its stand-off (`dalidoc`) and inline (`gnomedoc`) dialects."""

import re
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import pandas as pd
from lxml import etree

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.kinds.anaphora.formats.masxml.anchors import (
    ANCHOR,
    anchor_cells,
    extracted_cells,
    read_anchors,
)
from cmpa_core.kinds.anaphora.formats.masxml.escapes import ESCAPED, unescaped
from cmpa_core.kinds.anaphora.formats.masxml.fast_anchors import extract_anchors
from cmpa_core.kinds.anaphora.formats.masxml.text import read_text
from cmpa_core.readers.containers.cells import Cells
from cmpa_core.readers.containers.opening import BLANK
from cmpa_core.readers.sources import NotRecognised, Source

_DIALECTS = {"dalidoc": "MAS-XML, stand-off", "gnomedoc": "MAS-XML, inline"}
_ROOT = rb"<(!DOCTYPE\s+)?(dalidoc|gnomedoc)\b"
_WANTED = "Give the *-game.xml files of a Phrase Detectives release."


def holds_masxml(source: Source) -> bool:
    """Whether the file starts like either dialect."""
    head = source.head().replace(b"\0", b"")
    return bool(re.match(BLANK + rb"<", head) and re.search(_ROOT, head))


def read_masxml(source: Source, *, unjudged: bool = False) -> RawCorpus:
    """One document, with its text, judgments, gold and comments. `unjudged` accepts a bare text."""
    content = source.read()
    if extracted := extract_anchors(content, ANCHOR):
        with suppress(InputError):  # on error, fall back to a full parse, which knows the line
            root = _parse(extracted.rest, source)
            if anchors := extracted_cells(extracted, root, source.name):
                return _document(root, anchors, source)
    root = _parse(content, source)
    if not unjudged and root.find(".//PDante") is None:
        raise NotRecognised("It is MAS-XML without judgments.", _WANTED, source.name)
    return _document(root, anchor_cells(root, source.name), source)


def _document(root: etree._Element, anchors: Cells, source: Source) -> RawCorpus:
    entries = list(root.iter("PDante"))
    name = re.sub(r"(?i)(-game)?\.xml( \(\d+\))?$", "", PurePosixPath(source.name).name)
    name = root.get("document", name)
    text = read_text(root, source.name)
    markables = text.markables(entries, name)
    judgments, gold, comments = read_anchors(root, anchors, name)
    receipt = Receipt((SourceRead(source.name, _DIALECTS[root.tag], len(judgments)),))
    if unplaced := int((markables["start"] < 0).sum()):
        note = f"{source.name}: {unplaced:,} markables are not in its text."
        receipt = receipt.noting(Finding("markables_unplaced", note))
    if root.find(".//skip") is not None:
        note = "Skips were not read: their ids cannot be linked to players."
        receipt = receipt.noting(Finding("skips_not_read", note))
    layout = {"tokens": text.tokens, "sentences": text.sentences, "paragraphs": text.paragraphs}
    raw = RawCorpus(
        judgments=judgments,
        documents=pd.DataFrame([{"document": name} | _description(root, source) | layout]),
        markables=markables,
        gold=gold,
        comments=comments,
        receipt=receipt,
        fixed_kind="anaphora",
    )
    return unescaped(raw) if root.get(ESCAPED) == "y" else raw


def _parse(content: bytes, source: Source) -> etree._Element:
    # Leave `collect_ids` on: without it, libxml2 opens the DTD whatever `load_dtd` says.
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    other = NotRecognised("It is XML or HTML, but not MAS-XML.", _WANTED, source.name)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if not re.search(_ROOT, source.head().replace(b"\0", b"")):
            raise other from error
        if "Excessive depth" in error.msg:
            cause = f"Its elements nest deeper than the limit of {limits.MAX_XML_DEPTH:,}."
            raise InputError(cause, _WANTED, source.name, error.lineno) from error
        if "entity" in error.msg.lower() and b"<!ENTITY" in content:
            raise _entities(source.name, None) from error
        cause = f"The XML is not well formed ({error.msg})."
        remedy = "Mend it there, or export the file again."
        raise InputError(cause, remedy, source.name, error.lineno) from error
    if root.tag not in _DIALECTS:
        raise other
    _refuse_entities(root, parser, source.name)
    return root


def _refuse_entities(root: etree._Element, parser: etree.XMLParser, source: str) -> None:
    """Refuse XML entities, since an unexpanded one would silently vanish from a word or an id."""
    subset: Any = root.getroottree().docinfo.internalDTD
    log: Any = parser.error_log
    lines = [entry.line for entry in log if "UNDECLARED_ENTITY" in entry.type_name]
    if lines or (subset is not None and subset.entities()):
        raise _entities(source, lines[0] if lines else None)


def _entities(source: str, line: int | None) -> InputError:
    remedy = "Write the characters themselves, and remove any <!ENTITY> declaration."
    return InputError("It uses XML entities, which are never expanded.", remedy, source, line)


def _description(root: etree._Element, source: Source) -> dict[str, str]:
    """Title, subset and genre. A release keeps its files in `<subset>/<genre>/masxml`."""
    title = root.findtext("header/fileDesc/titleStmt/title") or ""
    origin = root.findtext("header/fileDesc/sourceDesc/filename") or ""
    subset, genre, folder = ("", "", "", *source.folders)[-3:]
    if folder.lower() != "masxml" or not genre:
        subset, genre = "", PureWindowsPath(origin.strip()).parent.name
    subset, genre = root.get("subset", subset), root.get("genre", genre)
    return {"title": " ".join(title.split()), "subset": subset, "genre": genre}
