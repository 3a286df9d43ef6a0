"""Reading whole texts as items that nobody has judged yet."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from cmpa_core.core.progress import Progress, silent
from cmpa_core.corpus import RawCorpus
from cmpa_core.kinds import KINDS, supplied
from cmpa_core.readers.kind_texts import KindTexts
from cmpa_core.readers.sources import Upload, list_sources


def read_documents(
    inputs: Sequence[str | Path | Upload], progress: Progress = silent
) -> RawCorpus | None:
    """The documents and items in these files, folders or zips; None if no kind takes them as texts.

    Its `fixed_kind` is the kind that did.
    """
    with ExitStack() as stack:
        sources = [source for each in inputs for source in list_sources(each, stack)]
        found = (supplied(kind, "texts", KindTexts)().read(sources, progress) for kind in KINDS)
        return next(filter(None, found), None)
