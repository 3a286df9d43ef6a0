"""How a kind of label finds the items to ask about in whole texts."""

from collections.abc import Sequence

from cmpa_core.core.progress import Progress
from cmpa_core.corpus import RawCorpus
from cmpa_core.readers.sources import Source


class KindTexts:
    """The default serves a kind whose items come in a table.

    A kind whose items lie in documents names its subclass `TEXTS`, in its package's `texts.py`.
    """

    def read(self, sources: Sequence[Source], progress: Progress) -> RawCorpus | None:
        """The documents and their items, without judgments; None if these are no such files."""
        return None
