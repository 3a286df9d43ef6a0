"""Coreference metrics, from the entity that a key and a response give to each mention.

MUC is from Vilain et al. (1995), B-cubed from Bagga and Baldwin (1998), CEAF-e from Luo (2005) and
LEA from Moosavi and Strube (2016). Every one is a function of how the entities overlap.

Split antecedents follow the Universal Anaphora scorer (Yu et al. 2022). A plural's set of members
is one more mention of the plural. The two sides' sets are paired, and each pair matches to the
degree that the metric at hand gives to their members.
"""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from cmpa_core.model.arrays import Flags, Floats, Ints

METRICS = ("muc", "bcub", "ceafe", "lea")
METRIC_NAMES = {
    "muc": "MUC",
    "bcub": "B-cubed",
    "ceafe": "CEAF-e",
    "lea": "LEA",
    "conll": "CoNLL average",
    "conll_shared": "CoNLL on shared mentions",
    "non_referring": "Non-referring",
}
ABSENT, NON_REFERRING = -1, -2
"""In place of an entity: this side has no such mention, or says that it refers to nothing."""


Sets = Mapping[int, Collection[int]]
"""For each entity with a split antecedent, the entities that it is made of."""


class _Overlaps(NamedTuple):
    """The sizes of each side's entities, and for each pair that overlaps its `shared` mentions
    and how far its split antecedents are `matched`."""

    own_sizes: Ints
    other_sizes: Ints
    own: Ints
    other: Ints
    shared: Ints
    matched: Floats

    def swapped(self) -> "_Overlaps":
        return _Overlaps(
            self.other_sizes, self.own_sizes, self.other, self.own, self.shared, self.matched
        )


_Recall = Callable[[_Overlaps], float]


def coreference_scores(
    key: Ints, response: Ints, *, singletons: bool = True, sets: tuple[Sets, Sets] = ({}, {})
) -> pd.DataFrame:
    """Score one side's entities against the other's, with the counts pooled over documents.

    Args:
        key: Each mention's entity. Entities have different numbers in different documents.
        response: The same, for the same mentions.
        singletons: Whether entities of one mention count. Without them `sets` is ignored, since
            a member may be a singleton.
        sets: The split antecedents of the key, and of the response.

    Returns:
        `metric`, `recall`, `precision` and `f1`. The `conll` row is the mean of the first three.
        A `non_referring` row follows if the key has any.
    """
    (own, own_sets), (other, other_sets) = (
        _with_sets(side, plurals) if singletons else (_entities(side, singletons=False), {})
        for side, plurals in zip((key, response), sets, strict=True)
    )
    overlaps = _overlaps(own, other)
    rivals = _overlapping_sets(overlaps, own_sets, other_sets)
    overlaps.own_sizes[list(own_sets)] += 1
    overlaps.other_sizes[list(other_sets)] += 1
    rows = {}
    for name, metric in zip(METRICS, (_muc, _b_cubed, _ceaf_e, _lea), strict=True):
        paired = _pair_sets(rivals, _muc_of_members if metric is _muc else metric)
        forward, backward = ("f1", "f1") if metric is _ceaf_e else ("recall", "precision")
        recall = metric(_crediting(overlaps, paired, forward))
        rows[name] = _with_f1(recall, metric(_crediting(overlaps, paired, backward).swapped()))
    rows["conll"] = list(np.mean([rows[name] for name in METRICS[:3]], axis=0))
    if (wanted := key == NON_REFERRING).any():
        rows["non_referring"] = _detection(wanted, response == NON_REFERRING)
    table = pd.DataFrame(list(rows.values()), list(rows), ["recall", "precision", "f1"])
    return table.rename_axis("metric").reset_index()


def _entities(numbers: Ints, singletons: bool) -> Ints:
    """Entities numbered from 0, and -1 for a mention that is not scored."""
    scored = numbers >= 0
    if not singletons:
        scored &= pd.Index(numbers).duplicated(keep=False)
    entities = np.full(len(numbers), ABSENT)
    entities[scored] = pd.factorize(numbers[scored])[0]
    return entities


def _with_sets(numbers: Ints, sets: Sets) -> tuple[Ints, dict[int, frozenset[int]]]:
    """Entities numbered from 0, and each plural's members, with plurals among them spelled out.

    Plurals with the same members become one entity.
    """
    present = set(np.unique(numbers[numbers >= 0]).tolist())
    first: dict[frozenset[int], int] = {}
    same: dict[int, int] = {}
    for plural in present & sets.keys():
        reached, latest = {plural}, {plural}
        while latest := {each for one in latest for each in sets.get(one, ())} - reached:
            reached |= latest
        if members := frozenset(reached & present - sets.keys()):
            same[plural] = first.setdefault(members, plural)
    merged = np.array([same.get(each, each) for each in numbers.tolist()], np.int64)
    entities = _entities(merged, singletons=True)
    new = dict(zip(merged.tolist(), entities.tolist(), strict=True))
    return entities, {new[one]: frozenset(new[each] for each in of) for of, one in first.items()}


def _overlaps(key: Ints, response: Ints) -> _Overlaps:
    key_sizes, response_sizes = np.bincount(key[key >= 0]), np.bincount(response[response >= 0])
    both, width = (key >= 0) & (response >= 0), max(len(response_sizes), 1)
    pairs, shared = np.unique(key[both] * width + response[both], return_counts=True)
    matched = np.zeros(len(pairs))
    return _Overlaps(key_sizes, response_sizes, pairs // width, pairs % width, shared, matched)


def _overlapping_sets(
    side: _Overlaps, own_sets: Sets, other_sets: Sets
) -> dict[tuple[int, int], _Overlaps]:
    """For each pair of plurals whose members share a mention, how those members overlap."""
    own, other = (
        pd.DataFrame(
            [(plural, each, at) for plural, of in sets.items() for at, each in enumerate(of)],
            columns=[f"{name}_plural", name, f"{name}_place"],
            dtype=np.int64,
        )
        for name, sets in (("own", own_sets), ("other", other_sets))
    )
    pairs = pd.DataFrame({"own": side.own, "other": side.other, "shared": side.shared})
    pairs = pairs.merge(own).merge(other)
    cells = pairs[["own_plural", "other_plural", "own_place", "other_place", "shared"]].to_numpy()
    found = {}
    for at in pairs.groupby(["own_plural", "other_plural"]).indices.values():
        one, two, own_place, other_place, shared = cells[at].T
        sizes = side.own_sizes[[*own_sets[one[0]]]], side.other_sizes[[*other_sets[two[0]]]]
        found[one[0], two[0]] = _Overlaps(*sizes, own_place, other_place, shared, np.zeros(len(at)))
    return found


def _pair_sets(rivals: Mapping[tuple[int, int], _Overlaps], metric: _Recall) -> pd.DataFrame:
    """The plurals, `own` and `other`, paired one to one for the greatest summed `f1`."""
    rows = [(*pair, *_with_f1(metric(of), metric(of.swapped()))) for pair, of in rivals.items()]
    table = pd.DataFrame(rows, columns=["own", "other", "recall", "precision", "f1"])
    own, other = (table[name].to_numpy(np.int64) for name in ("own", "other"))
    return table.take(_best_pairs(own, other, table["f1"].to_numpy(np.float64)))


def _crediting(side: _Overlaps, paired: pd.DataFrame, measure: str) -> _Overlaps:
    """The overlaps, with each pair of plurals given the partial credit that this metric gives their
    members."""
    if paired.empty:
        return side
    pairs = pd.DataFrame({"own": side.own, "other": side.other, "shared": side.shared})
    pairs = pairs.merge(paired, how="outer").fillna(0)
    own, other, shared = pairs[["own", "other", "shared"]].to_numpy(np.int64).T
    return side._replace(own=own, other=other, shared=shared, matched=pairs[measure].to_numpy())


def _muc_links(side: _Overlaps) -> float:
    return float((side.shared - 1 + side.matched)[side.shared > 0].sum())


def _muc(side: _Overlaps) -> float:
    return _share(_muc_links(side), (side.own_sizes - 1).sum())


def _muc_of_members(side: _Overlaps) -> float:
    """Among a set's members a singleton has one link, found if it is a singleton on both sides."""
    alone = (side.own_sizes[side.own] == 1) & (side.other_sizes[side.other] == 1)
    return _share(_muc_links(side) + alone.sum(), np.maximum(side.own_sizes - 1, 1).sum())


def _b_cubed(side: _Overlaps) -> float:
    found = (side.shared + side.matched) ** 2 / side.own_sizes[side.own]
    return _share(found.sum(), side.own_sizes.sum())


def _lea(side: _Overlaps) -> float:
    """A singleton has one link, to itself, which is found if it is a singleton on both sides."""
    size, alone = side.own_sizes[side.own], side.other_sizes[side.other] == 1
    links = side.shared * (side.shared - 1 + 2 * side.matched)
    found = np.where(size == 1, alone, links / np.maximum(size - 1, 1))
    return _share(found.sum(), side.own_sizes.sum())


def _ceaf_e(side: _Overlaps) -> float:
    sizes = side.own_sizes[side.own] + side.other_sizes[side.other]
    similarity = 2 * (side.shared + side.matched) / sizes
    best = _best_pairs(side.own, side.other, similarity)
    return _share(similarity[best].sum(), len(side.own_sizes))


def _best_pairs(own: Ints, other: Ints, similarity: Floats) -> Ints:
    """Which of the listed pairs make the one-to-one pairing of the greatest summed similarity."""
    if not len(own):
        return own
    rows, columns = own.max() + 1, other.max() + 1
    # Each row may take a spare column instead. Weights are raised by 1, since 0 is no edge.
    spare = np.arange(rows)
    places = np.array([np.append(own, spare), np.append(other, columns + spare)], np.int32)
    graph = sparse.csr_array((np.append(similarity + 1, np.ones(rows)), (places[0], places[1])))
    partner = sparse.csgraph.min_weight_full_bipartite_matching(graph, maximize=True)[1]
    return np.flatnonzero(partner[own] == other)


def _detection(wanted: Flags, given: Flags) -> list[float]:
    found = (wanted & given).sum()
    return _with_f1(_share(found, wanted.sum()), _share(found, given.sum()))


def _with_f1(recall: float, precision: float) -> list[float]:
    return [recall, precision, _share(2 * recall * precision, recall + precision)]


def _share(part: float | np.number, whole: float | np.number) -> float:
    """A ratio in which 0 / 0 is 0, as in the reference scorer."""
    return float(part) / float(whole) if whole else 0.0
