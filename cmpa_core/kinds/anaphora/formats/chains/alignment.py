"""Making sure that a token's number means the same word in every file of a document."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.kinds.anaphora.formats.chains.layout import Version
from cmpa_core.readers.broken import Breakages

_CONTEXT = 3
_WORD_CHARACTERS = 30
_SAME_TOKENS = "Spans are matched by token, so every file of a document needs the same tokens."


def aligned(versions: Sequence[Version], broken: Breakages) -> tuple[list[Version], list[Finding]]:
    """The versions whose tokens match the usual ones for their document, one for each annotator;
    and notes."""
    marked = [version for version in versions if version.document.mentions]
    notes = _blank_notes([version for version in versions if not version.document.mentions])
    if versions and not marked and not broken.errors:
        remedy = "Check that the coreference layer was exported."
        raise InputError("No mention is marked in it.", remedy, versions[0].source)
    documents = defaultdict(list)
    for version in sorted(marked, key=lambda version: version.name):
        documents[version.name].append(version)
    kept, refused = [], set()
    for group in documents.values():
        usual = Counter(version.words for version in group).most_common(1)[0][0]
        model = next(version for version in group if version.words == usual)
        seen: dict[str, Version] = {}
        for version in group:
            if version.words != usual:
                error = difference(version, usual, model.source, model.document.lines)
            elif (earlier := seen.setdefault(version.annotator, version)) is version:
                kept.append(version)
                continue
            elif earlier.document == version.document:
                note = f"A copy of {version.name!r} in {version.source} was skipped."
                notes.append(Finding("copy_skipped", note))
                continue
            else:
                error = _twice(version, earlier)
            if version.source not in refused:
                refused.add(version.source)
                broken.add(error)
    return [version for version in kept if version.source not in refused], notes


def difference(
    version: Version, words: Sequence[str], source: str, lines: Sequence[int] = ()
) -> InputError:
    """An error at the first token in which `version` differs from the `words` of `source`."""
    pairs = enumerate(zip(version.words, words, strict=False))
    shorter = min(len(version.words), len(words))
    at = next((at for at, (own, other) in pairs if own != other), shorter)
    there = f"{source}, line {lines[min(at, len(lines) - 1)]}," if lines else source
    cause = (
        f"The document {version.name!r} is tokenised differently from token {at + 1:,} on: this "
        f"file has {_around(version.words, at)} where {there} has {_around(words, at)}."
    )
    own = version.document.lines
    line = own[min(at, len(own) - 1)] if own else None
    return InputError(cause, _SAME_TOKENS, version.source, line)


def _around(words: Sequence[str], at: int) -> str:
    first = max(at - _CONTEXT, 0)
    shown = [word[:_WORD_CHARACTERS] for word in words[first : at + _CONTEXT + 1]]
    if at < len(words):
        shown[at - first] = f"[{shown[at - first]}]"
    else:
        shown.append("[the end]")
    return f"“{' '.join(shown)}”"


def _twice(version: Version, earlier: Version) -> InputError:
    cause = (
        f"{version.annotator!r} has marked the document {version.name!r} differently in "
        f"{earlier.source}."
    )
    remedy = "Keep one version, and name each file, or its folder, after its annotator."
    return InputError(cause, remedy, version.source, version.document.lines[0])


def _blank_notes(blank: Sequence[Version]) -> list[Finding]:
    if not blank:
        return []
    note = (
        f"Documents in which an annotator marked nothing: {len(blank):,}, such as "
        f"{blank[0].name!r} in {blank[0].source}."
    )
    return [Finding("nothing_marked", note)]
