"""The clusters built so far, and the plain features of a mention beside each of them.

A cluster as it stood at some moment is named by its last mention then. So row `j` of each table
here describes the cluster that mention `j` ended, and never changes afterwards. That lets training
score all the choices of a document at once, with the very features that prediction meets one by
one.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.model.arrays import Flags, Ints
from cmpa_core.resolver import words

Features = NDArray[np.float32]

MAX_WIDTH = 30  # tokens in a span that the resolver proposes, as in Lee et al. (2018)
OPEN_CLUSTERS = 100  # a mention is ranked against no more, which keeps time linear
_REPRIEVE = 50  # mentions for which a cluster stays open longer, each time that its size doubles
_EDGES = np.array([1, 2, 3, 4, 5, 8, 16, 32, 64])  # Lee et al.'s buckets of distance
_BUCKETS = len(_EDGES) + 1
_TURNS = 5  # quotations back: 0, 1, 2, 3, and more or never
_ROLES = 3  # said "I", was called "you", was named outside quotation marks
_MATCHES = 6
_NEVER = -(10**9)
TRAITS = 2 * words.FORMS + words.GENDERS
PAIR_FEATURES = 6 * _BUCKETS + _ROLES * _TURNS + _MATCHES + TRAITS + 7


class Text:
    """A document's tokens, with the sentence, shape and quotation of each."""

    def __init__(self, document: Document) -> None:
        self.tokens = document.tokens
        lengths = np.array([len(sentence) for sentence in document.sentences], np.int64)
        self.sentence = np.repeat(np.arange(len(lengths)), lengths)
        self.quoted, self.turn = words.quotations(document.sentences)
        self.shape = np.array([words.shape(token) for token in self.tokens], np.int64)

    def spans(self) -> Ints:
        """The first and last token of every span that could be proposed as a mention."""
        sentence_ends = np.searchsorted(self.sentence, self.sentence, side="right")
        room = sentence_ends - np.arange(len(self.tokens))
        start, extra = np.nonzero(np.arange(MAX_WIDTH) < room[:, None])
        return np.stack([start, start + extra], axis=1)


class Options(NamedTuple):
    """Pairs of a mention and a cluster that it could join.

    Attributes:
        last: The cluster, by its last mention.
        rank: How many open clusters were mentioned more recently.
        matches: Which of the mention's strings the cluster has.
    """

    mention: Ints
    last: Ints
    rank: Ints
    matches: Flags


class Clusters:
    """Clusters of `spans`, which are in text order, grown by one call of `add` after another.

    Attributes:
        traits: Each span's form, in or out of quotation marks, and its gender.
        first: The first mention of each span's cluster, or -1 if the span is in none.
    """

    def __init__(self, text: Text, spans: Ints) -> None:
        count, self._spans = len(spans), spans
        self._wordings = [
            words.wording(tuple(text.tokens[start : min(end + 1, start + MAX_WIDTH)]))
            for start, end in spans.tolist()
        ]
        self._sentence, self._quoted, self._turn = (
            each[spans[:, 0]] for each in (text.sentence, text.quoted, text.turn)
        )
        self._form = np.array([each.form for each in self._wordings], np.int64)
        self._gender = np.array([each.gender for each in self._wordings], np.int64)
        self.traits = np.zeros((count, TRAITS), np.float32)
        self.traits[np.arange(count), self._form + words.FORMS * self._quoted] = 1
        self.traits[np.arange(count), 2 * words.FORMS + self._gender] = 1
        self.first = np.full(count, -1)
        self._size = np.zeros(count, np.int64)
        self._trait_counts = np.zeros((count, TRAITS), np.float32)
        self._role_turns = np.full((count, _ROLES), _NEVER)
        self._open: dict[int, int] = {}  # first mention to last, the least recent first
        self._holders: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        self._held: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)

    def options(self, mention: int) -> Options:
        """The open clusters, the most recent first."""
        ranks = {first: rank for rank, first in enumerate(reversed(self._open))}
        own = self._wordings[mention]
        sought = (
            [("text", own.text)],
            [("head", own.head)],
            [("content", own.head)],
            [("head", word) for word in own.content],
            [("name", word) for word in own.names],
            [("content", word) for word in own.content],
        )
        matches = np.zeros((len(ranks), _MATCHES), bool)
        for column, keys in enumerate(sought):
            for key in keys:
                for first in self._holders.get(key, ()):
                    matches[ranks[first], column] = True
        last = np.fromiter(reversed(self._open.values()), np.int64, len(ranks))
        return Options(np.full(len(last), mention), last, np.arange(len(last)), matches)

    def add(self, mention: int, last: int | None) -> None:
        """Put a mention in the open cluster that ends with `last`, or in a new one."""
        first = mention if last is None else int(self.first[last])
        if last is not None:
            del self._open[first]
            for table in (self._size, self._trait_counts, self._role_turns):
                table[mention] = table[last]
        self._open[first], self.first[mention] = mention, first
        self._size[mention] += 1
        self._trait_counts[mention] += self.traits[mention]
        own = self._wordings[mention]
        if not self._quoted[mention]:
            self._role_turns[mention, -1] = self._turn[mention]
        elif own.form in (words.FIRST_PERSON, words.SECOND_PERSON):
            self._role_turns[mention, own.form] = self._turn[mention]
        keys = {("text", own.text), ("head", own.head)} - {("head", "")}
        keys |= {("name", word) for word in own.names} | {("content", w) for w in own.content}
        self._held[first] |= keys
        for key in keys:
            self._holders[key].add(first)
        if len(self._open) > OPEN_CLUSTERS:
            self._close_one()

    def is_open(self, last: int) -> bool:
        """Whether the cluster that ends with `last` can still be joined."""
        return int(self.first[last]) in self._open

    def features(self, options: Options) -> Features:
        """A row of `PAIR_FEATURES` numbers for each option."""
        own, last = options.mention, options.last
        counts = self._trait_counts[last]
        rows, form, gender = np.arange(len(own)), self._form[own], self._gender[own]
        same_form = counts[rows, form] + counts[rows, form + words.FORMS] > 0
        male, female = counts[:, -2], counts[:, -1]
        agrees = ((gender == 1) & (male > female)) | ((gender == 2) & (female > male))
        clashes = ((gender == 1) & (male < female)) | ((gender == 2) & (female < male))
        alike = same_form | agrees
        before = np.cumsum(alike) - alike
        distances = (
            own - last,
            options.rank,
            before - before[rows - options.rank],  # rank among the clusters that are alike
            self._sentence[own] - self._sentence[last],
            self._spans[own, 0] - self._spans[last, 1],
            self._size[last],
        )
        turns = np.minimum(self._turn[own, None] - self._role_turns[last], _TURNS - 1)
        flags = (
            same_form,
            agrees,
            clashes,
            counts[rows, form + words.FORMS * self._quoted[own]] > 0,
            self._spans[own, 1] <= self._spans[last, 1],
            self._quoted[own] == self._quoted[last],
            self._turn[own] == self._turn[last],
        )
        buckets = np.searchsorted(_EDGES, np.stack(distances, axis=1), side="right")
        columns = [
            _one_hot(buckets, _BUCKETS),
            _one_hot(turns, _TURNS),
            options.matches,
            np.log1p(counts) / 2,
            np.stack(flags, axis=1),
        ]
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def _close_one(self) -> None:
        last = np.fromiter(self._open.values(), np.int64)
        stalest = last[np.argmin((last + _REPRIEVE * np.log2(self._size[last]))[:-1])]
        first = int(self.first[stalest])
        del self._open[first]
        for key in self._held.pop(first):
            self._holders[key].discard(first)


def joined(options: Sequence[Options]) -> Options:
    """The options of several mentions, one mention after another."""
    return Options(*(np.concatenate(column) for column in zip(*options, strict=True)))


def _one_hot(values: Ints, size: int) -> Flags:
    rows, columns = values.shape
    table = np.zeros((rows, columns * size), bool)
    table[np.arange(rows)[:, None], values + size * np.arange(columns)] = True
    return table
