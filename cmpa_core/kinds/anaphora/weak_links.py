"""Which doubtful labels affect the chains: links that join two parts of a chain do, while rival
links into the same chain do not."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.labels import (
    candidate_table,
    count_readings,
    label_table,
    winners,
)
from cmpa_core.core.memo import once
from cmpa_core.kinds.anaphora.chains import chains_of, model_chains, pointers
from cmpa_core.model.arrays import Flags, Floats, Ints, group_sum
from cmpa_core.review.curation import Curation

MIN_DOUBT = 0.01


class _Forest(NamedTuple):
    """The links as trees, in depth-first order.

    An item's subtree is the `size` items from its `place` on.
    """

    size: Ints
    place: Ints


@once
def weak_links(curation: Curation) -> pd.DataFrame:
    """The model's doubtful links, those that put most mentions at risk first.

    Columns: item, document, markable, label, antecedent (an item), confidence; `doubt`, the chance
    that the markable belongs elsewhere than in its antecedent's part of the chain; `own_part` and
    `other_part`, the mentions on either side of the link; and `affected`, the smaller of the two.
    The order is by `affected` × `doubt`.
    """
    fitted, chains = curation.analysis, chains_of(curation)
    slots, chain = fitted.encoding.items, chains.chain
    forest = _measure(chains.links, len(chain))

    slot = fitted.encoding.decisions.candidates.item
    item, target = slots[slot], _targets(fitted)
    offset = forest.place[target] - forest.place[item]
    below = (offset >= 0) & (offset < forest.size[item])
    stays = (target >= 0) & (chain[target] == chain[item]) & ~below
    harmless = (np.bincount(slot) > 1) & (group_sum(slot, ~stays, len(slots)) == 0)
    doubt = np.where(harmless, 0, 1 - _chance_of_any(fitted, stays))

    doubled = chains.faults.loc[chains.faults["fault"] == "cycle", "item"]
    decided = curation.decided.loc[curation.decided["labels"].map(len).astype(bool), "item"]
    links = chains.links[~chains.links["item"].isin(np.concatenate([doubled, decided]))]
    at = np.searchsorted(slots, links["item"])
    as_labelled = target[winners(fitted).candidate[at]] == links["antecedent"].to_numpy()
    weak = as_labelled & (doubt[at] >= MIN_DOUBT)
    links, at = links[weak], at[weak]
    own = forest.size[links["item"]]
    other = np.bincount(chain[chain >= 0])[chain[links["item"]]] - own
    table = label_table(fitted)[["item", "document", "markable", "label"]].take(at)
    table = table.assign(
        antecedent=links["antecedent"].to_numpy(),
        confidence=links["confidence"].to_numpy(),
        doubt=doubt[at],
        own_part=own,
        other_part=other,
        affected=np.minimum(own, other),
    )
    risk = (table["affected"] * table["doubt"]).to_numpy().round(9)
    return table.take(np.argsort(-risk, kind="stable")).reset_index(drop=True)


def within_one_chain(fitted: Fitted, threshold: float) -> Flags:
    """For each slot, whether it has several readings and all are single links into one chain."""
    candidates, target = fitted.encoding.decisions.candidates, _targets(fitted)
    chain, starts = model_chains(fitted).chain, candidates.bounds[:-1]
    into = np.where(target >= 0, chain[target], -1)
    reading = fitted.posterior.probability > threshold
    lowest = np.minimum.reduceat(np.where(reading, into, len(chain)), starts)
    highest = np.maximum.reduceat(np.where(reading, into, -1), starts)
    within: Flags = (count_readings(fitted, threshold) > 1) & (lowest == highest) & (lowest >= 0)
    return within


def restates_label(fitted: Fitted, chosen: Ints) -> Flags:
    """For each of these candidates, whether it links into the chain that its markable is in."""
    encoding, target = fitted.encoding, _targets(fitted)[chosen]
    if not (target >= 0).any():
        return target >= 0
    chain = model_chains(fitted).chain
    own = chain[encoding.items[encoding.decisions.candidates.item[chosen]]]
    restates: Flags = (target >= 0) & (own >= 0) & (chain[target] == own)
    return restates


@once
def _targets(fitted: Fitted) -> Ints:
    """For each candidate, the item that it links to; -1 unless it is one link to another item."""
    candidates = candidate_table(fitted)
    target = np.full(len(candidates), -1)
    if fitted.corpus.kind.has_chains:
        named = pointers(fitted.corpus, candidates)
        single = named[~named["split"] & (named["antecedent"] != named["item"])]
        target[single["row"]] = single["antecedent"]
    return target


def _chance_of_any(fitted: Fitted, chosen: Flags) -> Floats:
    """For each slot, the confidence that the right label is any one of its chosen candidates."""
    starts = fitted.encoding.decisions.candidates.bounds[:-1]
    return np.minimum(np.add.reduceat(fitted.posterior.confidence * chosen, starts), 1)


def _measure(links: pd.DataFrame, items: int) -> _Forest:
    """Subtree sizes and depth-first places, in two passes however long a chain is."""
    parent = np.full(items + 1, items)  # one root above all others
    parent[links["item"]] = links["antecedent"]
    edges = (np.ones(items), (parent[:items], np.arange(items)))
    graph = sparse.csr_array(edges, shape=(items + 1, items + 1))
    downwards = sparse.csgraph.breadth_first_order(graph, items, return_predecessors=False)[1:]
    pairs = list(zip(downwards.tolist(), parent[downwards].tolist(), strict=True))
    size, place, taken = [1] * (items + 1), [0] * (items + 1), [1] * (items + 1)
    for child, above in reversed(pairs):
        size[above] += size[child]
    for child, above in pairs:
        place[child] = place[above] + taken[above]
        taken[above] += size[child]
    return _Forest(np.array(size), np.array(place))
