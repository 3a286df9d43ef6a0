"""The resolver's files: telling chains and plain text from judgments, and writing its output."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from os.path import expanduser
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cmpa_core.core.errors import InputError
from cmpa_core.exports import folder
from cmpa_core.kinds.anaphora.formats import chainfiles
from cmpa_core.kinds.anaphora.formats.chainfiles import (
    Document,
    Written,
    conll2012,
    conllua,
    corefud,
    jsonlines,
)
from cmpa_core.kinds.anaphora.formats.chainfiles.recognition import CONLL_UA
from cmpa_core.kinds.anaphora.formats.chains.files import ChainFile
from cmpa_core.kinds.anaphora.formats.inception import without_extras
from cmpa_core.readers.containers.delimited import decode
from cmpa_core.readers.sources import Source, list_sources
from cmpa_core.resolver.plain_text import sentences_of

_WRITERS: dict[str, Callable[[Sequence[Document]], Written]] = {
    ".conllua": conllua.write,
    ".conllu": corefud.write,
    ".conll": conll2012.write,
    ".jsonl": jsonlines.write,
}
ENDINGS = tuple(_WRITERS)
_TEXT_ENDINGS = (".txt", ".text")
_JUDGMENT_ENDINGS = (".xml", ".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".gz")


class Found(NamedTuple):
    """The documents at some paths, and the paths that hold a crowd's judgments instead."""

    documents: list[Document]
    judgments: list[Path]


def read(paths: Iterable[str | Path], *, plain_text: bool) -> Found:
    """Read chain files, and plain text if it is wanted.

    Chain files that mostly repeat each other's texts are a team's, and so are judgments. Those
    that lie beside MAS-XML judgments are passed over, as in any corpus: they may be its gold, or
    a resolver's own output.
    """
    texts: list[Document] = []
    chains: dict[Path, list[ChainFile]] = {}
    judgments = []
    for path in paths:
        with ExitStack() as stack:
            sources = list_sources(path, stack, without_extras)
            if any(map(_is_judged_masxml, sources)):
                judgments.append(Path(path))
                continue
            files = [file for source in sources if (file := _chain_file(source))]
            taken = {file.source.name for file in files}
            others = [source for source in sources if source.name not in taken]
            files = _in_one_format(files)
            tables = any(_ending(source) in _JUDGMENT_ENDINGS for source in others)
            if (tables and all(file.gold for file in files)) or _are_a_teams(files):
                judgments.append(Path(path))
            elif files:
                chains[Path(path)] = files
            elif written := list(filter(_is_text, others)):
                if not plain_text:
                    cause = "It is plain text, which has no mentions or chains."
                    raise InputError(cause, "Give chain files, or a corpus.", str(path))
                texts += map(_text_document, written)
            else:
                judgments.append(Path(path))
    files = [file for each in chains.values() for file in each]
    if _are_a_teams(files):
        return Found(texts, [*judgments, *chains])
    return Found([*(each for file in files for each in file.documents), *texts], judgments)


def write(
    documents: Sequence[Document], out: str | Path, *, every_mention: bool = False
) -> list[str]:
    """Write documents as one chain file.

    Args:
        documents: What `predict` returned.
        out: The file. Its ending gives the format: `.conllua` (CoNLL-UA), `.conllu` (CorefUD),
            `.conll` (CoNLL-2012) or `.jsonl`.
        every_mention: Only CoNLL-UA holds non-referring markables. Whether the other formats get
            them as singletons, rather than lose them.

    Returns:
        A sentence for each kind of thing that the format could not hold.

    Raises:
        InputError: If the ending is none of these, or the file cannot be written.
    """
    path = check_destination(out)
    writer = _WRITERS[path.suffix.lower()]
    notes = []
    if every_mention and writer is not conllua.write:
        if count := sum(not each.refers for document in documents for each in document.mentions):
            notes.append(f"Non-referring markables written as singletons: {count:,}.")
        documents = [_all_referring(document) for document in documents]
    text, losses = writer(documents)
    with folder.all_or_nothing(path.parent) as draft:
        (draft / path.name).write_bytes(text.encode(errors="replace"))
    return [*notes, *losses]


def check_destination(out: str | Path, inputs: Iterable[Path] = ()) -> Path:
    """The output's path, refused before any long work if it will not do."""
    path = Path(expanduser(out))  # noqa: PTH111 (pathlib's raises on a name like ~chains)
    if path.suffix.lower() not in _WRITERS:
        remedy = f"End the name with one of: {', '.join(ENDINGS)}."
        raise InputError("Its ending names no chain format.", remedy, str(out))
    folder.check_destination(path.parent, [path.name])
    if any(path.resolve().is_relative_to(each.resolve()) for each in inputs) and path.exists():
        raise InputError("The output would overwrite this input.", "Name another file.", str(out))
    return path


def _all_referring(document: Document) -> Document:
    mentions = [each if each.refers else each._replace(kind="DN") for each in document.mentions]
    return replace(document, mentions=mentions)


def _chain_file(source: Source) -> ChainFile | None:
    # A first line of JSON can be longer than the head, with its telling keys at the end.
    start = source.head().replace(b"\0", b"").decode(errors="ignore")
    if not chainfiles.recognise(start) and _ending(source) not in (".jsonl", ".jsonlines"):
        return None
    text, encoding = decode(source.read())
    if not (name := chainfiles.recognise(text)):
        return None
    return ChainFile(source, name, encoding, chainfiles.parse(text, source.name))


def _is_judged_masxml(source: Source) -> bool:
    if ".xml" not in PurePosixPath(source.name.lower()).suffixes:
        return False
    return b"<PDante" in source.uncompressed().read().replace(b"\0", b"")  # UTF-16 has zeros


def _in_one_format(files: Sequence[ChainFile]) -> list[ChainFile]:
    """Without the copies that `cmpa export` writes: the same name and text, in another format."""
    copies = defaultdict(list)
    for file in files:
        text = hash(tuple("".join(document.tokens) for document in file.documents))
        copies[PurePosixPath(file.source.name).with_suffix(""), text].append(file)
    return [
        min(each, key=lambda file: file.format != CONLL_UA)  # only it has non-referring markables
        for each in copies.values()
    ]


def _are_a_teams(files: Sequence[ChainFile]) -> bool:
    holders = defaultdict(set)
    for file in files:
        for document in file.documents:
            holders[hash("".join(document.tokens))].add(file)
    counts = [len(each) for each in holders.values()]
    return 2 * sum(count for count in counts if count > 1) > sum(counts)


def _ending(source: Source) -> str:
    return PurePosixPath(source.name).suffix.lower()


def _is_text(source: Source) -> bool:
    return _ending(source) in _TEXT_ENDINGS or (not source.found and _ending(source) in ("", ".md"))


def _text_document(source: Source) -> Document:
    text = decode(source.read())[0]
    if "\0" in text:
        raise InputError("It is not text.", "Save it as plain text, in UTF-8.", source.name)
    if not (sentences := sentences_of(text)):
        raise InputError("It is empty.", "Give a file with some text.", source.name)
    return Document(str(PurePosixPath(source.name).with_suffix("")), sentences)
