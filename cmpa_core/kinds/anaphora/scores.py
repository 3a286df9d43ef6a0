"""A fit's chains against the gold chains."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.chains import Chains, build_chains
from cmpa_core.kinds.anaphora.formats.chainfiles import CHAIN_FORMATS, CONLL_2012
from cmpa_core.kinds.anaphora.metrics import ABSENT, NON_REFERRING, Sets, coreference_scores
from cmpa_core.model.arrays import Flags, Ints

_COLUMNS = ["singletons", "metric", "recall", "precision", "f1"]
_GOLD_FILES = {f"{name}, gold" for name in CHAIN_FORMATS}


def chain_scores(analysis: Analysis) -> pd.DataFrame:
    """`singletons` (kept or not), then as `coreference_scores`; no rows without gold chains.

    Against a gold file of chains, these are the scores of the export: mentions that only one side
    has count against it, and `conll_shared` is the average without them. Other gold says nothing
    of the markables that it passes over, so they are left out, and split antecedents with them.
    Controls are never mentions, though their links still join others.
    """
    corpus, labels, gold = analysis.corpus, analysis.labels, analysis.corpus.gold
    markables = corpus.markables
    counted = ~markables["hidden"].to_numpy() & ~markables.index.isin(corpus.controls["item"])
    with_gold = markables.index.isin(gold["item"])
    shared = counted & with_gold & markables.index.isin(labels["item"])
    if not corpus.kind.has_chains or not shared.any():
        return pd.DataFrame(columns=_COLUMNS)
    # Gold that consists of links covers only its own markables. The model's links through other
    # markables would then count as errors even when right.
    whole = markables["document"].isin(gold.loc[gold["chain"] != "", "document"]).to_numpy()
    labels = labels[(with_gold | whole)[labels["item"]]]
    built = build_chains(corpus, labels)
    key, response = gold_entities(corpus), _entities(built, labels)
    formats = {each.format for each in corpus.receipt.sources} & _GOLD_FILES
    sets: tuple[Sets, Sets] = ({}, {})
    if formats and f"{CONLL_2012}, gold" not in formats:
        sets = _sets(build_chains(corpus, gold), key), _sets(built, response)
    scored = counted & (with_gold | whole & bool(formats))

    def scores(among: Flags, singletons: bool) -> pd.DataFrame:
        table = coreference_scores(key[among], response[among], singletons=singletons, sets=sets)
        return table.assign(singletons=singletons)

    tables = []
    for singletons in (True, False):
        tables.append(scores(scored, singletons))
        if formats and (scored != shared).any():
            average = scores(shared, singletons).query("metric == 'conll'")
            tables.append(average.assign(metric="conll_shared"))
    return pd.concat(tables, ignore_index=True)[_COLUMNS]


@once
def gold_entities(corpus: Corpus) -> Ints:
    """Each item's gold entity: the chain that the gold names, or else that of its gold links."""
    gold = corpus.gold
    entity = _entities(build_chains(corpus, gold), gold)
    named = gold[(gold["chain"] != "") & (entity[gold["item"]] != NON_REFERRING)]
    chain = pd.Series(np.nan, corpus.markables.index)
    chain[named["item"].to_numpy()] = named.groupby(["document", "chain"]).ngroup().to_numpy()
    linked = chain.groupby(entity).transform("first").where(entity >= 0)
    chain = chain.fillna(linked) + len(entity)
    return np.where(chain.isna(), entity, chain).astype(np.int64)


def _sets(chains: Chains, entity: Ints) -> Sets:
    """The members of each plural that has several, as numbered in `entity`."""
    sets: dict[int, set[int]] = {}
    for plural, member in entity[chains.sets.to_numpy(np.int64)].tolist():
        sets.setdefault(plural, set()).add(member)
    return {plural: members for plural, members in sets.items() if len(members - {plural}) > 1}


def _entities(chains: Chains, labels: pd.DataFrame) -> Ints:
    entity = np.where(chains.chain >= 0, chains.chain, ABSENT)
    entity[labels.loc[labels["label"].isin(["NR", "PR"]), "item"].to_numpy()] = NON_REFERRING
    return entity
