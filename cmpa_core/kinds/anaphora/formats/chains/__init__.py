"""Coreference chains, one file per annotator, in CoNLL-2012, CoNLL-UA or CorefUD.

These files are read together, since only the set shows who marked which document.
"""

from collections.abc import Sequence

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.kinds.anaphora.formats.chains.alignment import aligned
from cmpa_core.kinds.anaphora.formats.chains.files import ChainFile, holds_chains, read_chain_file
from cmpa_core.kinds.anaphora.formats.chains.gold import with_gold
from cmpa_core.kinds.anaphora.formats.chains.judgments import read_judgments
from cmpa_core.kinds.anaphora.formats.chains.layout import Version, identify
from cmpa_core.readers.broken import Breakages
from cmpa_core.readers.sources import Source

__all__ = ["holds_chains", "read_chains"]


def read_chains(
    sources: Sequence[tuple[Source, str | None]],
    others: Sequence[RawCorpus],
    broken: Breakages,
    progress: Progress,
) -> list[RawCorpus]:
    """The parts that these files add to the `others`. Each file comes with what it was given as."""
    notes: list[str] = []
    if any(not part.judgments.empty for part in others):
        notes += _beside([source for source, kind in sources if source.found and not kind])
        sources = [(source, kind) for source, kind in sources if kind or not source.found]
    files: list[ChainFile] = []
    for done, (source, kind) in enumerate(sources):
        progress(f"Reading {source.name}", done / len(sources))
        if kind not in (None, "gold"):
            raise InputError("It is a file of chains.", f"Give the {kind} as a table.", source.name)
        with broken.catching(needed=bool(kind) and not source.found):
            files.append(read_chain_file(source, given_as_gold=kind == "gold"))

    versions = identify([file for file in files if not file.gold])
    _refuse_known(versions, others)
    versions, remarks = aligned(versions, broken)
    parts = [read_judgments(versions)] if versions else []
    if gold := [file for file in files if file.gold]:
        if not parts and not broken.errors and all(part.judgments.empty for part in others):
            cause = "There are gold chains, but no annotator's."
            raise InputError(cause, "Add one file for each annotator.", gold[0].source.name)
        parts.append(with_gold(gold, [*others, *parts], broken))
    return [*parts, RawCorpus(receipt=Receipt(findings=(*notes, *remarks)))]


def _beside(skipped: Sequence[Source]) -> list[str]:
    """A note on chain files that were skipped because they lie beside other judgments.

    A Phrase Detectives release includes a CoNLL copy of each document, which is not an annotator's
    work.
    """
    if not skipped:
        return []
    return [
        f"Chain files that lie beside other judgments were skipped: {len(skipped):,}, such as "
        f"{skipped[0].name}. To read them, open them alone or give them as gold."
    ]


def _refuse_known(versions: Sequence[Version], others: Sequence[RawCorpus]) -> None:
    known = {name for part in others for name in part.documents.get("document", ())}
    for version in versions:
        if version.name in known:
            cause = f"The document {version.name!r} is also in another format among the inputs."
            raise InputError(cause, "Leave one out, or give this file as gold.", version.source)
