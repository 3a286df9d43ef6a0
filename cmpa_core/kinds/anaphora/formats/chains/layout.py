"""Who marked which document, from the names of files and folders and the ids inside the files."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

from cmpa_core.core.findings import Finding
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.kinds.anaphora.formats.chains.files import ChainFile

_OPENING_CHARACTERS = 200


@dataclass(frozen=True, eq=False)
class Version:
    """One annotator's marking of the document `name`."""

    name: str
    annotator: str
    document: Document
    file: ChainFile

    @property
    def source(self) -> str:
        return self.file.source.name

    @cached_property
    def words(self) -> tuple[str, ...]:
        return comparable(self.document.tokens)


def comparable(tokens: Sequence[str]) -> tuple[str, ...]:
    """Tokens normalised so that the substitutions made by CoNLL writers do not count as
    differences."""
    return tuple("_".join(token.split()) or "_" for token in tokens)


def identify(files: Sequence[ChainFile]) -> list[Version]:
    """Every document of every file, under the name by which other files know it."""
    by_folder = _folders_are_people(files)
    people = {file: _clean(file.folder if by_folder else _person(file)) for file in files}
    people = people if by_folder else _without_titles(people)
    trusted = _ids_tell_documents_apart(people)
    versions = []
    for file, person in people.items():
        place = file.stem if by_folder else file.folder
        alone = len({document.name for document in file.documents}) == 1
        for document in file.documents:
            name = document.name.strip()
            nameless = name in ("", "-", person) or not trusted
            if alone and place and (nameless or (file.in_export and not by_folder)):
                name = place
            elif not name or name == person:
                name = "document"
            versions.append(Version(part_name(name, document), person, document, file))
    return versions


def part_name(name: str, document: Document) -> str:
    """Chains do not run from one part into the next, so each part is a document."""
    return _clean(f"{name}_part{document.part}" if document.part else name)


def _clean(name: str) -> str:
    return normalize("NFC", name).strip() or "_"


def _folders_are_people(files: Sequence[ChainFile]) -> bool:
    """Whether the layout is `annotator/document` rather than `document/annotator`.

    Files with the same text share whichever name is the document's.
    """
    if not all(file.folder for file in files):
        return False
    openings = {file: _opening(file.documents[0]) for file in files}

    def groups(name: Callable[[ChainFile], str]) -> int:
        return len({(opening, name(file)) for file, opening in openings.items()})

    stems, folders = groups(lambda file: file.stem), groups(lambda file: file.folder)
    if stems != folders:
        return stems < folders
    return all(not file.in_export and _named_after_content(file) for file in files) and (
        len({file.folder for file in files}) > 1 or len(set(openings.values())) == len(files)
    )


def _named_after_content(file: ChainFile) -> bool:
    return file.stem in _spellings(file.documents[0].name)


def _spellings(document: str) -> tuple[str, str]:
    last = document.rpartition("/")[2]
    return last, last.rpartition(".")[0] or last


def _person(file: ChainFile) -> str:
    """The file's name, less the document's in `story_ann` or `ann-story`."""
    if not file.in_export and not _named_after_content(file):
        for name in filter(None, map(re.escape, _spellings(file.documents[0].name))):
            if found := re.fullmatch(rf"{name}[-_. ]+(.+)|(.+)[-_. ]{name}", file.stem):
                return found[1] or found[2]
    return file.stem


def _without_titles(people: dict[ChainFile, str]) -> dict[ChainFile, str]:
    """The names without a first or last word that all files of one text share, and no other's."""
    texts = {file: _opening(file.documents[0]) for file in people}
    if len({*texts.values()}) < 2 or any(file.source.edition < 2 for file in people):
        return people
    for pattern in (r"(?P<title>.+)[-_. ](?P<name>.+)", r"(?P<name>.+?)[-_. ](?P<title>.+)"):
        parts = {
            file: found for file, name in people.items() if (found := re.fullmatch(pattern, name))
        }
        pairs = {(found["title"], texts[file]) for file, found in parts.items()}
        one_each = len(pairs) == len({*texts.values()}) == len({title for title, _ in pairs})
        if len(parts) == len(people) > len(pairs) and one_each:
            return {file: found["name"] for file, found in parts.items()}
    return people


def _ids_tell_documents_apart(people: dict[ChainFile, str]) -> bool:
    """Whether the ids inside the files identify documents.

    They do not if a converter gave all of a person's documents one id.
    """
    texts = defaultdict(set)
    for file, person in people.items():
        first = file.documents[0]
        texts[person, first.name, first.part].add(_opening(first))
    return all(len(openings) == 1 for openings in texts.values())


def _opening(document: Document) -> str:
    """The start of the text, however it was cut into tokens."""
    return "".join(document.tokens[:_OPENING_CHARACTERS])[:_OPENING_CHARACTERS]


def joined_by_text(versions: Sequence[Version]) -> tuple[list[Version], list[Finding]]:
    """The versions, with one name for a text that different people call differently; and a note."""
    named = defaultdict(list)
    for version in (each for each in versions if each.document.mentions):
        named[version.name].append(version)
    people: dict[str, set[str]] = defaultdict(set)
    first_name: dict[tuple[str, ...], str] = {}
    renamed = {}
    for name, group in sorted(named.items()):
        first = first_name.setdefault(group[0].words, name)
        own = {version.annotator for version in group}
        if first != name and people[first].isdisjoint(own):
            renamed[name] = first
        people[renamed.get(name, name)] |= own
    if not renamed:
        return list(versions), []
    name, first = next(iter(renamed.items()))
    note = (
        f"Documents joined with another that has the same text: {len(renamed):,}, such as "
        f"{name!r} with {first!r}."
    )
    joined = [replace(each, name=renamed.get(each.name, each.name)) for each in versions]
    return joined, [Finding("documents_joined", note)]
