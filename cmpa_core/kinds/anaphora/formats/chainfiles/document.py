"""A tokenised document with its entities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]  # the first and the last token, counted from 0 through the document


class Mention(NamedTuple):
    """A span, and the entity that it belongs to. What a file does not say is empty.

    Attributes:
        entity: A name that is private to the document.
        markable: The mention's own id.
        kind: DN, DO, or for a non-referring markable NR or PR.
        source: Who gave the label: `model` or `person`.
        gaps: The stretches inside a discontinuous mention that are not part of it.
    """

    start: int
    end: int
    entity: str
    markable: str = ""
    head: Span | None = None
    kind: str = ""
    source: str = ""
    gaps: tuple[Span, ...] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def refers(self) -> bool:
        return self.kind not in ("NR", "PR")


@dataclass(frozen=True)
class Document:
    """Sentences of tokens, and mentions in text order, a longer one before those it starts with.

    Attributes:
        sets: For an entity with a split antecedent, the entities that it is made of.
        part: The number that CoNLL-2012 gives to each piece of a long document.
        lines: Each token's line, if the document was read from a file.
    """

    name: str
    sentences: Sequence[Sequence[str]]
    mentions: Sequence[Mention] = ()
    sets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    part: int = 0
    lines: Sequence[int] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        ordered = sorted(self.mentions, key=lambda mention: (mention.start, -mention.end))
        object.__setattr__(self, "mentions", ordered)

    @property
    def tokens(self) -> list[str]:
        return [token for sentence in self.sentences for token in sentence]

    def entities(self) -> dict[str, list[Span]]:
        """The spans of each referring entity, singletons and repeated spans included."""
        entities: dict[str, list[Span]] = {}
        for mention in self.mentions:
            if mention.refers:
                entities.setdefault(mention.entity, []).append(mention.span)
        return entities
