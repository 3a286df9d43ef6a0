"""Cutting documents down to what a format can hold, and counting what goes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate
from typing import Literal

from cmpa_core.kinds.anaphora.formats.chainfiles.document import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Loss, Losses

_NON_REFERRING = Loss("non-referring markable", "non-referring markables", "left out")
_REPEATED = Loss("repeated span", "repeated spans", "written once")
_CROSSING = Loss("span that crosses another", "spans that cross another", "left out")
_GAPS = Loss("discontinuous mention", "discontinuous mentions", "written without the gaps")
_SPLIT = Loss("split antecedent", "split antecedents", "the plural has no link to its members")
_MEMBER = Loss("member of a split antecedent", "members of split antecedents", "left out")
_BOUNDARY = Loss(
    "sentence break inside a mention", "sentence breaks inside mentions", "the sentences are joined"
)
_TOKEN = Loss(
    "token that is empty or has a space", "tokens that are empty or have a space", "_ stands for it"
)
_NAME = Loss(
    "document id that cannot be written", "document ids that cannot be written", "respelled with _"
)
_ESCAPED = Loss(
    "markable id with a reserved sign", "markable ids with a reserved sign", "percent-encoded"
)
_SPACE = re.compile(r"\s|^$")
_NOT_IN_NAMES = re.compile(r"\s|^$|^#")


@dataclass(frozen=True, kw_only=True)
class Capacity:
    """What a format can hold.

    Attributes:
        crossing: Which spans may overlap without one holding the other.
        spaces: Whether tokens and document ids may be any text.
        across_sentences: Whether a mention may run on into the next sentence.
        parts: Whether documents of one name are told apart by their `part`.
    """

    crossing: Literal["none", "of different entities", "all"]
    non_referring: bool = False
    sets: bool = False
    spaces: bool = False
    across_sentences: bool = True
    parts: bool = False


def trimmed(documents: Iterable[Document], holds: Capacity, lost: Losses) -> Iterator[Document]:
    """Each document as the format can hold it, adding to `lost` what it cannot."""
    documents = list(documents)
    for document, name in zip(documents, _names(documents, holds, lost), strict=True):
        mentions = [each for each in document.mentions if each.refers or holds.non_referring]
        lost[_NON_REFERRING] += len(document.mentions) - len(mentions)
        mentions = _uncrossed(_unrepeated(mentions, lost), holds, lost)
        lost[_GAPS] += sum(1 for mention in mentions if mention.gaps)
        sentences = [sentence for sentence in document.sentences if sentence]
        if not holds.spaces:
            sentences = [_unspaced(sentence, lost) for sentence in sentences]
        if not holds.across_sentences:
            sentences = _joined(sentences, mentions, lost)
        sets = _whole_sets(document, mentions, lost) if holds.sets else {}
        lost[_SPLIT] += len(document.sets) - len(sets)
        yield replace(document, name=name, sentences=sentences, mentions=mentions, sets=sets)


def escaped(markable: str, reserved: re.Pattern[str], lost: Losses) -> str:
    """An id with the `reserved` signs percent-encoded."""
    text = reserved.sub(lambda sign: "".join(f"%{byte:02X}" for byte in sign[0].encode()), markable)
    if text != markable:
        lost[_ESCAPED] += 1
    return text


def numbering(document: Document, first: int) -> dict[str, int]:
    """A number for each entity, in order of appearance."""
    entities = dict.fromkeys(mention.entity for mention in document.mentions)
    return {entity: number for number, entity in enumerate(entities, first)}


def _names(documents: Sequence[Document], holds: Capacity, lost: Losses) -> Iterator[str]:
    own = {document.name for document in documents}
    taken: set[tuple[str, int]] = set()
    for document in documents:
        part = document.part if holds.parts else 0
        name = stem = document.name if holds.spaces else _NOT_IN_NAMES.sub("_", document.name)
        copy = 1
        while (name, part) in taken or (name != document.name and name in own):
            copy += 1
            name = f"{stem}_{copy}"
        taken.add((name, part))
        lost[_NAME] += name != document.name
        yield name


def _unrepeated(mentions: list[Mention], lost: Losses) -> list[Mention]:
    """Keep one mention for each span: one that a person decided, or else that of the largest
    entity."""
    kept = {mention.span: mention for mention in reversed(mentions)}
    if len(kept) == len(mentions):
        return mentions
    lost[_REPEATED] += len(mentions) - len(kept)
    sizes = Counter(mention.entity for mention in mentions)

    def claim(mention: Mention) -> tuple[bool, bool, int]:
        return mention.source == "person", mention.refers, sizes[mention.entity]

    for mention in mentions:
        kept[mention.span] = max(kept[mention.span], mention, key=claim)
    return list(reversed(kept.values()))


def _uncrossed(mentions: list[Mention], holds: Capacity, lost: Losses) -> list[Mention]:
    """Of two spans that cross, the earlier is kept."""
    if holds.crossing == "all":
        return mentions
    kept = []
    open_ends: dict[str, list[int]] = {}
    for mention in mentions:
        ends = open_ends.setdefault("" if holds.crossing == "none" else mention.entity, [])
        while ends and ends[-1] < mention.start:
            ends.pop()
        if ends and ends[-1] < mention.end:
            lost[_CROSSING] += 1
        else:
            ends.append(mention.end)
            kept.append(mention)
    return kept


def _unspaced(sentence: Sequence[str], lost: Losses) -> Sequence[str]:
    if all(sentence) and not _SPACE.search("".join(sentence)):
        return sentence
    lost[_TOKEN] += sum(1 for token in sentence if _SPACE.search(token))
    return [_SPACE.sub("_", token) for token in sentence]


def _joined(
    sentences: list[Sequence[str]], mentions: list[Mention], lost: Losses
) -> list[Sequence[str]]:
    joined: list[list[str]] = []
    at, reach = 0, -1
    for sentence, start in zip(sentences, accumulate(map(len, sentences), initial=0), strict=False):
        while at < len(mentions) and mentions[at].start < start:
            reach = max(reach, mentions[at].end)
            at += 1
        if reach >= start:
            lost[_BOUNDARY] += 1
            joined[-1] += sentence
        else:
            joined.append(list(sentence))
    return list(joined)


def _whole_sets(document: Document, mentions: list[Mention], lost: Losses) -> dict[str, list[str]]:
    """The split antecedents that still have two members or more.

    One that contains itself is dropped, as it would hang a scorer.
    """
    present = {mention.entity for mention in mentions if mention.refers}
    sets = {
        plural: kept
        for plural, members in document.sets.items()
        if plural in present and len(kept := [each for each in members if each in present]) > 1
    }
    while True:
        try:
            TopologicalSorter(sets).prepare()
        except CycleError as error:
            del sets[error.args[1][0]]
        else:
            lost[_MEMBER] += sum(len(document.sets[plural]) - len(sets[plural]) for plural in sets)
            return sets
