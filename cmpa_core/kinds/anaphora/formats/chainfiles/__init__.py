"""Files of coreference chains, read and written without any notion of a crowd.

Each of the modules `conll2012`, `conllua`, `corefud` and `jsonlines` has
`parse(text, source) -> list[Document]` and `write(documents) -> Written`.
"""

from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles import conll2012, conllua, corefud, jsonlines
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Written
from cmpa_core.kinds.anaphora.formats.chainfiles.recognition import (
    CONLL_2012,
    CONLL_UA,
    COREFUD,
    JSON_LINES,
    recognise,
)

__all__ = [
    "CHAIN_FORMATS",
    "CONLL_2012",
    "JSON_LINES",
    "Document",
    "Mention",
    "Written",
    "parse",
    "recognise",
]

_PARSERS = {
    CONLL_2012: conll2012.parse,
    CONLL_UA: conllua.parse,
    COREFUD: corefud.parse,
    JSON_LINES: jsonlines.parse,
}
CHAIN_FORMATS = tuple(_PARSERS)


def parse(text: str, source: str | None = None) -> list[Document]:
    """The documents of a file in any of the four formats. Errors name it as `source`."""
    name = recognise(text)
    if name is None:
        remedy = f"Give one of: {', '.join(_PARSERS)}."
        raise InputError("It is not a file of coreference chains.", remedy, source)
    return _PARSERS[name](text, source)
