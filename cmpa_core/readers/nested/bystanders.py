"""Nested JSON that only happens to lie in a folder of judgments."""

from collections.abc import Collection, Sequence

from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.readers.nested import items, mappings
from cmpa_core.readers.tables.headers import listed

DOUBT = {items.FORMAT: 1, mappings.FORMAT: 2}
"""The formats that other files have too, and how often."""


def without_bystanders(parts: Sequence[RawCorpus], found: Collection[str]) -> list[RawCorpus]:
    """The parts, with a note in place of nested JSON that lies beside plainer judgments.

    A folder often holds the data set from which its items came, or settings, counts and a model's
    output, and these have the same shapes.

    Args:
        parts: What each file gave.
        found: The names of the files that were found in a folder or zip, and not named by the user.
    """

    def doubt(part: RawCorpus) -> int:
        read = (each for each in part.receipt.sources if each.name in found)
        return max((DOUBT.get(each.format, 0) for each in read), default=0)

    judged = [part for part in parts if not part.judgments.empty]
    beside = [part for part in judged if any(each.name in found for each in part.receipt.sources)]
    least = min(map(doubt, beside), default=0)
    if not (skipped := [part.receipt.sources[0].name for part in beside if doubt(part) > least]):
        return list(parts)
    note = (
        f"Skipped {listed(skipped)}: nested JSON beside other judgments may be something else. "
        "To read such a file too, name it as an input."
    )
    kept = [part for part in parts if doubt(part) <= least]
    return [*kept, RawCorpus(receipt=Receipt(findings=(note,)))]
