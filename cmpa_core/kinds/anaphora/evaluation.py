"""Evaluating anaphora: a fit's chains against the gold chains, beside the scores of its labels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.core.models import MODELS
from cmpa_core.corpus import Corpus, Receipt
from cmpa_core.evaluation.gold import named, percent, rows_of
from cmpa_core.evaluation.measures import Measures
from cmpa_core.evaluation.result import CHAIN_COLUMNS, Evaluation, Section
from cmpa_core.kinds.anaphora.chains import Chains, build_chains
from cmpa_core.kinds.anaphora.formats.chainfiles import CHAIN_FORMATS, CONLL_2012
from cmpa_core.kinds.anaphora.metrics import (
    ABSENT,
    METRIC_NAMES,
    NON_REFERRING,
    Sets,
    coreference_scores,
)
from cmpa_core.kinds.anaphora.team_chains import from_chain_files, with_common_links
from cmpa_core.model.arrays import Flags, Floats, Ints

SPLIT_ANTECEDENTS = (
    "A split antecedent, such as John and Mary for “they”, counts as one more mention of the "
    "plural's chain, with part credit for a set that is partly right. It is scored only with "
    "singletons, and against a gold file in CoNLL-UA or CorefUD."
)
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
    if not shared.any():
        return pd.DataFrame(columns=CHAIN_COLUMNS)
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
    return pd.concat(tables, ignore_index=True)[CHAIN_COLUMNS]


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


class ChainMeasures(Measures):
    """`Measures` with the CoNLL score, and with care for judgments that came as whole chains."""

    def overall_scores(self, analysis: Analysis) -> dict[str, float]:
        chains = chain_scores(analysis).query("metric == 'conll'")
        return super().overall_scores(analysis) | {
            "conll" if kept else "conll_no_singletons": f1
            for kept, f1 in zip(chains["singletons"], chains["f1"], strict=True)
        }

    def comparable(self, analysis: Analysis) -> Corpus:
        """The links of chain files are restated once, so that hidden and seen ones match."""
        corpus = analysis.corpus
        if analysis.settings.preset == "paper" or not from_chain_files(corpus).any():
            return corpus
        return replace(with_common_links(corpus, analysis.encoding.rows), receipt=Receipt())

    def lots(self, corpus: Corpus, judgments: pd.DataFrame, rng: np.random.Generator) -> Floats:
        """The judgments of one document in a chain file share a number, since a chain with some
        links removed is not what its annotator marked."""
        drawn = super().lots(corpus, judgments, rng)
        if not from_chain_files(corpus).all():
            return drawn
        files = judgments.groupby(["document", "annotator"], observed=True).ngroup()
        return drawn[files.to_numpy()]


class ChainEvaluation(Evaluation):
    """An `Evaluation` that fills the table `chains`."""

    _measures = ChainMeasures()
    _measure_names: ClassVar[Mapping[str, str]] = {
        "accuracy": "Accuracy",
        "conll": "CoNLL score, with singletons",
        "conll_no_singletons": "CoNLL score, without singletons",
    }

    @cached_property
    def chains(self) -> pd.DataFrame:
        return self._for_each(chain_scores)

    def _topics(self) -> dict[str, Callable[[str], Finding]]:
        return super()._topics() | {"chains": self._chains_finding}

    def _chains_finding(self, model: str) -> Finding:
        average = self.chains.query("metric == 'conll'").set_index(["model", "singletons"])["f1"]
        other = "community" if model == "majority" else "majority"
        shared = rows_of(self.chains, model).query("metric == 'conll_shared' and singletons")
        aside = "".join(
            f" On only the mentions that both the gold and the annotators marked, {named(model)} "
            f"has {percent(score)}."
            for score in shared["f1"]
        )
        return Finding(
            "chain_scores_with_other_mentions" if aside else "chain_scores",
            f"The chains of {named(model)} match the gold chains with a CoNLL score of "
            f"{percent(average[model, True])}, or {percent(average[model, False])} without the "
            f"entities that are mentioned only once. {MODELS[other].heading} has "
            f"{percent(average[other, True])} and {percent(average[other, False])}.{aside}",
        )

    def _gold_sections(self, model: str) -> list[Section]:
        sections = super()._gold_sections(model)
        if self.chains.empty:
            return sections
        table = self.chains.assign(
            metric=self.chains["metric"].map(METRIC_NAMES),
            singletons=self.chains["singletons"].map({True: "kept", False: "left out"}),
        )
        found = self._chains_finding(model)
        return [*sections, Section("Chains", [found], table, [SPLIT_ANTECEDENTS])]

    def _brief(self, study: pd.DataFrame) -> pd.DataFrame:
        """There are only four classes, so their scores are printed too."""
        return study.drop(columns="converged", errors="ignore")

    def _spell(self, name: str) -> str:
        return self.corpus.kind.class_name(name)

    def _spell_mistake(self, given: str, wanted: str) -> str:
        if given == wanted:
            return "a link to another antecedent than the gold's"
        return super()._spell_mistake(given, wanted)


EVALUATION = ChainEvaluation
