"""From one person's chains to a label for each mention."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Span
from cmpa_core.kinds.anaphora.labels import link_label


class Labelled(NamedTuple):
    """A mention and the line on which it opens. A span's second mention has no label."""

    mention: Mention
    line: int
    label: str


def markable_id(span: Span) -> str:
    """`m7` for the seventh token, `m7_9` up to the ninth: the same whoever else has annotated."""
    first, last = span
    return f"m{first + 1}" if first == last else f"m{first + 1}_{last + 1}"


def labelled(document: Document, name: Callable[[Span], str] = markable_id) -> Iterator[Labelled]:
    """A label for each mention.

    A chain's first is DN, or links to its split antecedents; each later one links to the previous.
    """
    firsts: dict[Span, int] = {}
    chains: dict[str, list[int]] = {}
    for at, mention in enumerate(document.mentions):
        if firsts.setdefault(mention.span, at) == at and mention.refers:
            chains.setdefault(mention.entity, []).append(at)

    def nearest(entity: str, at: int) -> str:
        """The entity's last mention before `at`, or else its first."""
        chain = chains[entity]
        return name(document.mentions[chain[max(bisect_left(chain, at) - 1, 0)]].span)

    for at, mention in enumerate(document.mentions):
        if firsts[mention.span] != at:
            label = ""
        elif not mention.refers:
            label = mention.kind
        elif chains[mention.entity][0] != at:
            label = link_label([nearest(mention.entity, at)])
        else:
            members = document.sets.get(mention.entity, ())
            members = [each for each in members if each in chains and each != mention.entity]
            label = "DN"
            if len(members) > 1:
                label = link_label([nearest(member, at) for member in members])
        yield Labelled(mention, document.lines[mention.start], label)
