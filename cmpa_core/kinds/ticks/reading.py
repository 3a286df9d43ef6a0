"""Ticks in a table: each answer is a list of options."""

from dataclasses import replace

from cmpa_core.corpus import Corpus
from cmpa_core.readers.headers import listed
from cmpa_core.readers.kind_reading import KindReading
from cmpa_core.readers.recipe import SourceRecipe


class TickReading(KindReading):
    """Lists are ticks, and ticks are read as lists."""

    def start(self, step: SourceRecipe) -> SourceRecipe:
        return replace(step, lists=True)

    def claims(self, step: SourceRecipe) -> bool:
        return step.lists

    def in_words(self, corpus: Corpus, items: str) -> str:
        options = corpus.kind.classes_in(corpus.judgments["label"].cat.categories)
        return f"ticked any of {listed([*options], most=3)} on {items}"


READING = TickReading
