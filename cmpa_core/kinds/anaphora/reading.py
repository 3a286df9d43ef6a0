"""The files that hold anaphora and are no tables: MAS-XML, and chains in the CoNLL family."""

import re

from cmpa_core.corpus import RawCorpus
from cmpa_core.kinds.anaphora.formats.chains import CHAINS
from cmpa_core.kinds.anaphora.formats.inception import without_extras
from cmpa_core.readers.containers.opening import BLANK
from cmpa_core.readers.kind_reading import FileFormat, KindReading
from cmpa_core.readers.sources import NotRecognised, Source

_XML = re.compile(BLANK + rb"<")


def _is_xml(source: Source) -> bool:
    return bool(_XML.match(source.head()))


def _read_xml(source: Source) -> RawCorpus:
    if source.given_as not in ("judgments", "machines"):
        raise NotRecognised("It is XML.", f"Give the {source.given_as} as a table.", source.name)
    from cmpa_core.kinds.anaphora.formats.masxml import read_masxml  # tables need no lxml

    return read_masxml(source)


class AnaphoraReading(KindReading):
    """Anaphora's own formats, and INCEpTION's exports of them."""

    formats = (CHAINS, FileFormat("masxml", _is_xml, _read_xml))

    def sift(self, sources: list[Source], container: str) -> list[Source]:
        return without_extras(sources, container)


READING = AnaphoraReading
