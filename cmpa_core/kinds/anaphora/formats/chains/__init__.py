"""Coreference chains, one file per annotator, in CoNLL-2012, CoNLL-UA or CorefUD.

These files are read together, since only the set shows who marked which document.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.progress import Progress
from cmpa_core.corpus import RawCorpus, Receipt
from cmpa_core.kinds.anaphora.formats.chains.alignment import aligned
from cmpa_core.kinds.anaphora.formats.chains.files import (
    ChainFile,
    holds_chains,
    holds_resolver_lines,
    read_chain_file,
)
from cmpa_core.kinds.anaphora.formats.chains.gold import (
    gold_over,
    gold_versions,
    machine_chains,
    matched,
    words_of,
)
from cmpa_core.kinds.anaphora.formats.chains.judgments import read_judgments
from cmpa_core.kinds.anaphora.formats.chains.layout import Version, identify, joined_by_text
from cmpa_core.readers.broken import Breakages
from cmpa_core.readers.kind_reading import FileSetFormat
from cmpa_core.readers.recipe import SourceRecipe
from cmpa_core.readers.sources import Source

_Guessed = tuple[list[SourceRecipe], list[Finding]]


def _recognises(source: Source) -> bool:
    if source.given_as == "machines":
        return holds_chains(source) or holds_resolver_lines(source)
    return holds_chains(source) and source.given_as != "annotators"


def _guess(
    sources: Sequence[Source], others: Sequence[RawCorpus], broken: Breakages, progress: Progress
) -> _Guessed:
    """Whose each file is, and which documents it marks."""
    if sources[0].given_as == "machines":
        return [_machine_step(read_chain_file(each, each.edition), others) for each in sources], []
    findings = []
    if any(not part.judgments.empty for part in others):
        beside = [each for each in sources if each.found and each.given_as == "judgments"]
        sources, findings = [each for each in sources if each not in beside], _beside(beside)
    files: list[ChainFile] = []
    for done, source in enumerate(sources):
        progress(f"Reading {source.name}", done / len(sources))
        if source.given_as not in ("judgments", "gold"):
            remedy = f"Give the {source.given_as} as a table."
            raise InputError("It is a file of chains.", remedy, source.name)
        with broken.catching(needed=source.needed):
            files.append(read_chain_file(source, source.edition))

    versions = identify([file for file in files if not file.gold])
    _refuse_known(versions, others)
    versions, joined = joined_by_text(versions)
    faults = len(broken.errors)
    kept, _ = aligned(versions, broken)
    refused = {error.source for error in broken.errors[faults:]}
    steps = _steps([each for each in versions if kept and each.source not in refused])
    if gold := [file for file in files if file.gold]:
        if not kept and not broken.errors and all(part.judgments.empty for part in others):
            cause = "There are gold chains, but no annotator's."
            raise InputError(cause, "Add one file for each annotator.", gold[0].source.name)
        words = {**words_of(others), **{each.name: each.words for each in kept}}
        steps += _steps(gold_versions(gold, words, broken))
    return steps, [*findings, *joined]


def _steps(versions: Sequence[Version]) -> list[SourceRecipe]:
    """A recipe for each file, which names the documents that it has among these versions."""
    names: dict[ChainFile, dict[int, Version]] = defaultdict(dict)
    for version in versions:
        names[version.file][id(version.document)] = version
    return [
        SourceRecipe(
            file.source.name,
            CHAINS.name,
            file.source.given_as,
            "gold" if file.gold and file.source.given_as != "machines" else "judgments",
            edition=file.source.edition,
            annotator=next(iter(own.values())).annotator,
            documents=tuple(
                own[id(each)].name if id(each) in own else "" for each in file.documents
            ),
        )
        for file, own in sorted(names.items(), key=lambda pair: pair[0].source.given_as == "gold")
    ]


def _machine_step(file: ChainFile, people: Sequence[RawCorpus]) -> SourceRecipe:
    """A machine is called after its file; or its folder, if the file is named after a document."""
    if not any("tokens" in part.documents for part in people):
        cause = "It is a file of chains, and the judgments come without text to lay them over."
        raise InputError(cause, "Give the machine's labels as a table.", file.source.name)
    versions = matched(file, words_of(people))
    inside = {each.name.rpartition("/")[2].partition(".")[0] for each in file.documents}
    name = file.source.stem
    if file.source.found and file.folder and name in {*inside, *(each.name for each in versions)}:
        name = file.folder
    return replace(_steps(versions)[0], annotator=name)


def _read(
    files: Sequence[tuple[Source, SourceRecipe]], others: Sequence[RawCorpus]
) -> list[RawCorpus]:
    """The parts that these files add to the `others`."""
    versions: dict[str, list[Version]] = defaultdict(list)
    for source, step in files:
        file = read_chain_file(source, step.edition)
        if len(step.documents) != len(file.documents):
            cause = (
                f"It has {len(file.documents):,} documents, and the recipe names another number."
            )
            raise InputError(cause, "Check the recipe.", source.name)
        versions[step.holds] += [
            Version(name, step.annotator, document, file)
            for name, document in zip(step.documents, file.documents, strict=True)
            if name
        ]
    if files[0][1].given_as == "machines":
        return [machine_chains(versions["judgments"], others)]
    marked, findings = aligned(versions["judgments"], Breakages())
    parts = [read_judgments(marked)] if marked else []
    if versions["gold"]:
        parts.append(gold_over(versions["gold"], [*others, *parts]))
    return [*parts, RawCorpus(receipt=Receipt(findings=tuple(findings)))]


def _beside(skipped: Sequence[Source]) -> list[Finding]:
    """A note on chain files that were skipped because they lie beside other judgments.

    A Phrase Detectives release includes a CoNLL copy of each document, which is not an annotator's
    work.
    """
    if not skipped:
        return []
    note = (
        f"Chain files that lie beside other judgments were skipped: {len(skipped):,}, such as "
        f"{skipped[0].name}."
    )
    remedy = "To read them, open them alone or give them as gold."
    return [Finding("chains_skipped", note, remedy=remedy)]


def _refuse_known(versions: Sequence[Version], others: Sequence[RawCorpus]) -> None:
    known = {name for part in others for name in part.documents.get("document", ())}
    for version in versions:
        if version.name in known:
            cause = f"The document {version.name!r} is also in another format among the inputs."
            raise InputError(cause, "Leave one out, or give this file as gold.", version.source)


CHAINS = FileSetFormat("chains", _recognises, _guess, _read)
