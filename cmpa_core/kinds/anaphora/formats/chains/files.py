"""One chain file: knowing it by its start, and parsing it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from cmpa_core.kinds.anaphora.formats import chainfiles
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, conll2012
from cmpa_core.kinds.anaphora.formats.inception import EXPORT_AGAIN
from cmpa_core.readers.containers.delimited import decode
from cmpa_core.readers.containers.opening import BLANK
from cmpa_core.readers.sources import NotRecognised, Source

_COMMENT_FIRST = re.compile(BLANK + rb"#")
_UNREAD = {
    re.compile(r"^#FORMAT=WebAnno", re.MULTILINE): (
        "It is WebAnno TSV, which is not read.",
        EXPORT_AGAIN,
    ),
    re.compile(r"^# *(newdoc|sent_id|global\.columns)\b", re.MULTILINE): (
        "It is CoNLL-U, but declares no coreference.",
        "CorefUD has a line '# global.Entity = ...', and CoNLL-UA an IDENTITY column.",
    ),
}
_RESOLVER_KEYS = (re.compile(rb'"sentences" *: *\[ *\['), re.compile(rb'"(doc_key|clusters)" *:'))
_GOLD_NAMES = ("gold", "curation_user")


@dataclass(frozen=True, eq=False)
class ChainFile:
    """A parsed file. `stem` is its name without folders and extension."""

    source: Source
    format: str
    encoding: str
    documents: list[Document]

    @property
    def given_as_gold(self) -> bool:
        return self.source.given_as == "gold"

    @property
    def stem(self) -> str:
        return re.sub(r"(\.[^.]+)?(\.gz)?( \(\d+\))?$", "", self.source.name.rpartition("/")[2])

    @property
    def folder(self) -> str:
        return self.source.folders[-1] if self.source.folders else ""

    @property
    def in_export(self) -> bool:
        """Whether it lies where INCEpTION puts a file: in a folder named after the document."""
        return self.source.folders[-2:-1] in (("annotation",), ("curation",))

    @property
    def gold(self) -> bool:
        """Whether its path marks it as gold.

        Only folders inside the input count, since a whole study may be stored under `gold`.
        """
        folders = self.source.name.lower().split("/")[:-1]
        return (
            self.given_as_gold
            or self.stem.lower() in _GOLD_NAMES
            or folders[-1:] == ["gold"]
            or folders[-2:-1] == ["curation"]
        )


def holds_chains(source: Source) -> bool:
    """Whether the file starts like one of the three chain formats.

    A similar but unsupported format is named in an error.
    """
    head = source.head()
    if not _COMMENT_FIRST.match(head):
        return False
    text = head.replace(b"\0", b"").decode(errors="ignore")  # the markers sought are all ASCII
    if chainfiles.recognise(text):
        return True
    for sign, (cause, remedy) in _UNREAD.items():
        if sign.search(text):
            raise NotRecognised(cause, remedy, source.name)
    return False


def holds_resolver_lines(source: Source) -> bool:
    """Whether the file starts like a resolver's JSON lines, rather than like a table in JSON."""
    first = source.head().replace(b"\0", b"").lstrip().partition(b"\n")[0]
    return all(key.search(first) for key in _RESOLVER_KEYS)


def read_chain_file(source: Source, edition: int) -> ChainFile:
    """The file's documents. If CoNLL-2012 has no words in their column, one before it has them."""

    def parse() -> ChainFile:
        text, encoding = decode(source.read())
        text, format = normalize("NFC", text), chainfiles.recognise(text) or ""
        documents = chainfiles.parse(text, source.name)
        if edition > 1 and format == chainfiles.CONLL_2012 and not _words(documents):
            others = (conll2012.parse(text, source.name, column) for column in range(3))
            best = max(others, key=_words)
            documents = best if _words(best) > len(best) else documents
        return ChainFile(source, format, encoding, documents)

    return source.parsed(("chains", edition), parse)


def _words(documents: Sequence[Document]) -> int:
    """How many different tokens have a letter."""
    tokens = {token for each in documents for token in each.tokens}
    return sum(any(map(str.isalpha, token)) for token in tokens)
