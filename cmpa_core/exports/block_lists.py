"""The block list: confirmed spammers, as our own table and in the layouts that platforms take.

A platform must get an id exactly, so no apostrophe can guard it against a spreadsheet. An id that
would need one, or that would break the layout, is left out and named: no platform issues such ids.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from cmpa_core.corpus import Corpus
from cmpa_core.review.rulings import Rulings, ruling_table

_WRITABLE = re.compile(r'\w[^\s,;"]*')
_REASON = "Answers did not follow the task"  # MTurk may show it to the worker, so never the note
_MOST_NAMED = 5


def block_list(rulings: Rulings, corpus: Corpus) -> pd.DataFrame:
    """The annotators whom a person has confirmed as spammers. A flag alone is not enough.

    A machine is never listed, even if it was confirmed before it was marked as one.
    """
    table = ruling_table(rulings, corpus)
    table = table[~table["annotator"].isin(corpus.machine_names) | (table["judgments"] > 0)]
    return table[table["ruling"] == "confirm"].drop(columns="ruling").reset_index(drop=True)


@dataclass(frozen=True)
class Platform:
    """A platform's layout: its file's suffix, where to hand the file in, and what its ids look
    like."""

    name: str
    suffix: str
    use: str
    id_pattern: str
    layout: Callable[[Sequence[str]], str]

    @property
    def format(self) -> str:
        """What `--format` takes."""
        return f"block-list-{self.name.lower()}"

    def write(self, ids: Sequence[str]) -> tuple[bytes, list[str]]:
        """The file for these annotators, and a sentence on any whom it cannot hold."""
        content = self.layout([each for each in ids if _WRITABLE.fullmatch(each)]).encode()
        if not (unwritable := [each for each in ids if not _WRITABLE.fullmatch(each)]):
            return content, []
        named = ", ".join(map(repr, unwritable[:_MOST_NAMED]))
        return content, [f"Ids that {self.name} cannot have issued: {len(unwritable):,} ({named})."]

    def issued(self, ids: Sequence[str]) -> bool:
        """Whether all of these look like this platform's ids."""
        return all(re.fullmatch(self.id_pattern, each) for each in ids)


def _worker_file(ids: Sequence[str]) -> str:
    rows = (f"{each},Block,{_REASON}\r\n" for each in ids)
    return "Worker ID,UPDATE BlockStatus,BlockReason\r\n" + "".join(rows)


PLATFORMS = (
    Platform("MTurk", "csv", "Upload it under Manage, Workers.", "A[A-Z0-9]+", _worker_file),
    Platform(
        "Toloka",
        "tsv",
        "Upload it on the Tolokers page, and then choose Ban.",
        "[0-9a-f]{32}",
        lambda ids: "".join(f"{each}\n" for each in ids),
    ),
    Platform(
        "Prolific",
        "txt",
        "Paste it into a study's custom blocklist.",
        "[0-9a-f]{24}",
        ",".join,
    ),
)
