"""Which files of an INCEpTION project export hold people's work."""

import re

from cmpa_core.core.errors import InputError
from cmpa_core.readers.sources import Source

EXPORT_AGAIN = (
    "In INCEpTION, open the project's Settings, then Export, and export a backup archive again "
    "with CoNLL 2012 as the secondary format."
)
_SIGN = re.compile(r"(|.*/)(?:exportedproject[^/]*\.json|annotation_ser/[^/]+/[^/]+\.ser)")
_WORK = re.compile(r"(annotation|curation)/[^/]+/[^/]+")
_CHAINS = re.compile(rb"#\s*(begin document|global\.|FORMAT=WebAnno)")
_NOBODY = re.compile(r"(?:^|/)(?:INITIAL_CAS|CORRECTION_USER)\.[^/]+$")


def without_extras(sources: list[Source], container: str) -> list[Source]:
    """All files but an export's source texts, logs, settings and blank starting copies.

    Raises:
        InputError: If an export has nobody's work, or has it only in a format without chains.
    """
    roots = tuple({sign[1] for each in sources if (sign := _SIGN.fullmatch(each.name))})
    wanted = [s for s in sources if not _NOBODY.search(s.name) and not _is_extra(s.name, roots)]
    work = {each for each in wanted if _WORK.fullmatch(_inside(each.name, roots))}
    if not any(_CHAINS.search(each.head().replace(b"\0", b"")) for each in work):
        wanted = [each for each in wanted if each not in work]
    if not wanted:
        cause = "It is an INCEpTION export with no annotator's file that can be read."
        raise InputError(cause, EXPORT_AGAIN, container)
    return wanted


def _inside(name: str, roots: tuple[str, ...]) -> str:
    """A file's path within its export; "" if it is in none."""
    lengths = [len(root) for root in roots if name.startswith(root)]
    return name[max(lengths) :] if lengths else ""


def _is_extra(name: str, roots: tuple[str, ...]) -> bool:
    """Whether a file is one of the export's own extras.

    A table that the user put beside `annotation`, such as gold, is not.
    """
    inside = _inside(name, roots)
    if "/" in inside:
        return not _WORK.fullmatch(inside)
    return inside.startswith("exportedproject") or inside.endswith(".log")
