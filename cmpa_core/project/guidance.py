"""What a curator has written about telling two classes apart."""

from collections.abc import Sequence

from cmpa_core.corpus import Corpus
from cmpa_core.project.journal import Journal

LONGEST_GUIDANCE = 500
"""Letters. It is a sentence or two, which must fit a cell of a table."""


def guidance_in(journal: Journal, corpus: Corpus) -> dict[tuple[str, str], str]:
    """The guidance for the corpus's question, by sorted pair of classes."""
    return {(first, second): text for first, second, text in journal.recall(_key(corpus), [])}


def write_guidance(journal: Journal, corpus: Corpus, classes: Sequence[str], text: str) -> None:
    """Replace the guidance on two classes. An empty text removes it."""
    pair, text = sorted(classes), " ".join(text.split())

    def change(stored: list[list[str]] | None) -> list[list[str]]:
        others = [row for row in stored or [] if row[:2] != pair]
        return [*others, [*pair, text]] if text else others

    journal.revise(_key(corpus), change)


def _key(corpus: Corpus) -> str:
    return f"guidance {corpus.question_name}"
