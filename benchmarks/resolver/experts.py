"""The corpus paper's Tables 6 and 7: train on silver chains, and score against the experts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.resolver.litbank import detection
from cmpa_core import Corpus, load, resolver
from cmpa_core.kinds.anaphora.evaluation import gold_entities
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.resolver.documents import to_learn_from, to_resolve
from cmpa_core.resolver.scores import chain_scores

_NON_REFERRING = {"non-referring": ["NR", "PR"], "expletives": ["NR"], "predicatives": ["PR"]}


def experts(
    corpus: Path,
    test: Path | None = None,
    start_from: Path | None = None,
    epochs: int = resolver.DEFAULT_EPOCHS,
) -> None:
    """Train on CORPUS and score on --test; or without it, hold out each document in turn."""
    crowd = load(corpus)
    silver, key = to_learn_from([crowd]), expert_documents(load(test) if test else crowd)
    folds = [key] if test else [[each] for each in key]
    responses: dict[str, list[Document]] = {}
    if start_from:
        responses["no silver"] = resolver.predict(start_from, *key)
    for fold in folds:
        held_out = {each.name for each in fold}
        rest = [each for each in silver if each.name not in held_out]
        for name, documents in (("silver", rest), ("simplified", list(map(_simplified, rest)))):
            with TemporaryDirectory() as model:
                resolver.train(*documents, out=model, start_from=start_from, epochs=epochs)
                responses.setdefault(name, []).extend(resolver.predict(model, *fold))
                if name == "silver":
                    given = resolver.predict(model, *fold, given_mentions=True)
                    responses.setdefault("silver, mentions given", []).extend(given)
    for name, response in responses.items():
        _report(name, key, response)


def expert_documents(corpus: Corpus) -> list[Document]:
    """The documents with the markables that have a gold label, in the gold chains."""
    gold = corpus.gold.drop_duplicates("item")
    entities = gold_entities(corpus)[gold["item"]]
    known = {
        (document, markable): (label, f"alone {markable}" if entity < 0 else str(entity))
        for document, markable, label, entity in zip(
            gold["document"], gold["markable"], gold["label"], entities, strict=True
        )
    }
    documents = []
    for document in to_resolve([corpus], given_mentions=True):
        mentions = []
        for mention in document.mentions:
            if found := known.get((document.name, mention.markable)):
                kind = found[0] if found[0] in ("NR", "PR") else ""
                mentions.append(mention._replace(entity=found[1], kind=kind))
        documents.append(replace(document, mentions=mentions))
    return [each for each in documents if each.mentions]


def _simplified(document: Document) -> Document:
    """Without singletons and non-referring markables, as the paper's starred rows."""
    chains = {entity for entity, spans in document.entities().items() if len(spans) > 1}
    return replace(document, mentions=[each for each in document.mentions if each.entity in chains])


def _report(name: str, key: Sequence[Document], response: Sequence[Document]) -> None:
    for singletons in (True, False):
        table = chain_scores(key, response, singletons=singletons)
        print(f"\n{name}, singletons {'included' if singletons else 'excluded'}")
        print((100 * table).round(1))
    rows = {row: detection(key, response, kinds) for row, kinds in _NON_REFERRING.items()}
    print((100 * pd.DataFrame(rows | {"mentions": detection(key, response)}).T).round(1))
    for row, kinds in _NON_REFERRING.items():
        print(f"{row} in the key: {sum(m.kind in kinds for each in key for m in each.mentions)}")
