"""How well a team's chain files are merged, beside a vote on every pair of mentions.

The teams are simulated: each person is a faulty copy of true chains, such as LitBank's.
"""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
import typer
from scipy import sparse

from cmpa_core import Corpus, fit, load
from cmpa_core.kinds.anaphora.chains import build_chains, model_chains
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, conll2012, parse
from cmpa_core.kinds.anaphora.metrics import coreference_scores
from cmpa_core.model.arrays import Ints
from cmpa_core.readers import Upload


class Faults(NamedTuple):
    """The chance of each fault at a mention, for a person of average care."""

    unlinked: float = 0  # left on its own
    mislinked: float = 0  # put with a mention nearby
    split: float = 0  # its chain starts afresh here
    confused: float = 0  # its whole chain is joined to that of a mention nearby
    missed: float = 0  # not marked at all


FAULTS = {
    "unlinked": Faults(unlinked=0.12),
    "mislinked": Faults(mislinked=0.12),
    "split": Faults(split=0.05),
    "confused": Faults(confused=0.03),
    "mixed": Faults(0.05, 0.04, 0.02, 0.01),
    "mixed, missed": Faults(0.05, 0.04, 0.02, 0.01, missed=0.1),
}
TEAMS = (2, 3, 4, 5, 7)
_NEARBY = 6  # mentions


def true_documents(archive: Path) -> list[Document]:
    """The documents of a zip of CoNLL-2012 files, with each span once."""
    with zipfile.ZipFile(archive) as files:
        texts = [files.read(name).decode() for name in sorted(files.namelist())]
    return [
        replace(each, mentions=list({mention.span: mention for mention in each.mentions}.values()))
        for text in texts
        for each in parse(text)
    ]


def simulated_team(truth: Sequence[Document], size: int, faults: Faults, seed: int) -> Corpus:
    """The files of `size` people, read with `truth` as gold.

    People differ in care, and mentions in difficulty, so that faults gather as real ones do.
    """
    rng = np.random.default_rng(seed)
    difficulties = [rng.exponential(size=len(each.mentions)) for each in truth]
    files = {"gold": list(truth)}
    for person, haste in enumerate(rng.uniform(0.4, 1.6, size)):
        files[f"person{person}"] = [
            _faulty(each, np.outer(haste * difficulty, faults), rng)
            for each, difficulty in zip(truth, difficulties, strict=True)
        ]
    texts = {name: conll2012.write(documents).text for name, documents in files.items()}
    return load(*(Upload(f"{name}.conll", text.encode()) for name, text in texts.items()))


def _faulty(document: Document, chances: np.ndarray, rng: np.random.Generator) -> Document:
    entity = pd.factorize(pd.Index([each.entity for each in document.mentions]))[0]
    place = np.arange(len(entity))
    unlinked, mislinked, split, confused, missed = (rng.random(chances.shape) < chances).T
    nearby = np.maximum(place - rng.integers(1, _NEARBY + 1, len(place)), 0)
    for at in place[split]:
        entity[(entity == entity[at]) & (place >= at)] = entity.max() + 1
    for at in place[confused]:
        entity[entity == entity[at]] = entity[nearby[at]]
    entity[mislinked] = entity[nearby[mislinked]]
    entity[unlinked] = entity.max() + 1 + place[unlinked]
    mentions = [document.mentions[at]._replace(entity=str(entity[at])) for at in place[~missed]]
    return replace(document, mentions=mentions)


def _pairs(corpus: Corpus) -> Iterator[tuple[Ints, Ints, Ints, int]]:
    """For each document: its items, how many people joined each pair of them, how many marked
    both, and the size of its team."""
    people = corpus.judgments.groupby("annotator", observed=True)
    chains = np.array([build_chains(corpus, own).chain for _, own in people])
    for items in map(np.asarray, corpus.markables.groupby("document").indices.values()):
        own = chains[(chains[:, items] >= 0).any(axis=1)][:, items]
        both = (own[:, :, None] >= 0) & (own[:, None] >= 0)
        yield items, (both & (own[:, :, None] == own[:, None])).sum(0), both.sum(0), len(own)


def vote_on_pairs(corpus: Corpus) -> Ints:
    """Each item's chain, when a pair is joined if most of those who marked both joined it."""
    chain = np.full(len(corpus.markables), -1)
    for items, joined, marked, _ in _pairs(corpus):
        part = sparse.csgraph.connected_components(2 * joined > marked)[1]
        chain[items] = np.where(marked.diagonal() > 0, items[0] + part, -1)
    return chain


def cut_pairs(corpus: Corpus, chain: Ints) -> tuple[int, int]:
    """How many of the pairs that a whole team joined are apart in `chain`, and of how many."""
    cut = total = 0
    for items, joined, _, team in _pairs(corpus):
        one, other = (items[side] for side in np.nonzero(np.triu(joined == team, 1)))
        cut, total = cut + int((chain[one] != chain[other]).sum()), total + len(one)
    return cut, total


def compare(corpus: Corpus) -> dict[str, float]:
    """B-cubed F1 of the `merged` chains and of the `vote`, and the share of pairs `cut`."""
    gold = np.full(len(corpus.markables), -1)
    gold[corpus.gold["item"]] = corpus.gold.groupby(["document", "chain"]).ngroup()
    merged = model_chains(fit(corpus).estimate).chain
    cut, total = cut_pairs(corpus, merged)
    scores = {
        name: float(coreference_scores(gold, chain).set_index("metric")["f1"]["bcub"])
        for name, chain in (("merged", merged), ("vote", vote_on_pairs(corpus)))
    }
    return scores | {"cut": cut / total}


def main(
    truth: Annotated[Path, typer.Argument(help="A zip of CoNLL-2012 files with true chains.")],
    team: Annotated[Path | None, typer.Option(help="A real team's files, without gold.")] = None,
    documents: Annotated[int, typer.Option(help="How many true documents to use.")] = 10,
) -> None:
    """Print B-cubed and the cut pairs, in per cent, for each kind of fault and size of team."""
    if team:
        corpus = load(team)
        cut, total = cut_pairs(corpus, model_chains(fit(corpus).estimate).chain)
        typer.echo(f"{team.name}: {cut:,} of {total:,} pairs that everyone joined are cut")
    chosen = true_documents(truth)[:documents]
    rows = {
        (kind, size): compare(simulated_team(chosen, size, FAULTS[kind], seed))
        for seed, (kind, size) in enumerate(product(FAULTS, TEAMS))
    }
    table = 100 * pd.DataFrame(rows).T.rename_axis(["faults", "team"])
    for shown in (table, table.groupby("faults").mean(), table.groupby("team").mean()):
        typer.echo(shown.round(2).to_string())


if __name__ == "__main__":
    typer.run(main)
