"""Real corpora with planted accounts: the trials that `benchmarks.spam` scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.planting import plant
from cmpa_core import Corpus, load

DOCUMENTS = "phrase-detectives"
HONEST = "honest"
BORROWED = "honest, cut short"
_HONEST_INFORMEDNESS = 0.5
_FEWEST_GOLD = 20
_PLANTED_SHARE = 0.15  # of the annotations, so that planted accounts never become the crowd
_MOST_CASTS = 5
_BORROWED_ACCOUNTS = 10


@dataclass(frozen=True)
class Trial:
    """A corpus, and the kind of each account in it whose kind is known."""

    corpus: Corpus
    kinds: "pd.Series[str]"


def load_set(data: Path, name: str) -> Corpus:
    """A corpus of the data folder, with its gold."""
    if name == DOCUMENTS:
        return load(data / name)
    return load(data / "crowd" / name / "labels.csv", gold=data / "crowd" / name / "gold.csv")


def gold_informedness(corpus: Corpus) -> "pd.Series[float]":
    """Against gold, for annotators who met 20 gold markables, five of them outside one class."""
    gold = corpus.gold_labels.set_index("item")["label"]
    rows = _annotations(corpus).astype({"label": "str", "annotator": "str"})
    rows = rows.assign(gold=rows["item"].map(gold)).dropna(subset="gold")
    given, true = (
        pd.crosstab(
            rows["annotator"].to_numpy(),
            corpus.kind.classes_of(pd.Index(rows[name])).to_numpy(),
            normalize="index",
        )
        for name in ("label", "gold")
    )
    right = (rows["label"] == rows["gold"]).groupby(rows["annotator"]).agg(["mean", "size"])
    enough = (right["size"] >= _FEWEST_GOLD) & (right["size"] * (1 - true.max(axis=1)) >= 5)
    if corpus.anaphoric:
        true = true.drop(columns="DO")  # no link is right by accident
    informedness = (right["mean"] - (given * true).sum(axis=1)) / (1 - (true**2).sum(axis=1))
    return informedness[enough]


def honest_annotators(corpus: Corpus) -> pd.Index:
    informedness = gold_informedness(corpus)
    return informedness.index[informedness >= _HONEST_INFORMEDNESS]


def trials(corpus: Corpus, answers: int, accounts: int, seed: int) -> Iterator[Trial]:
    """Trials that hold, between them, `accounts` of each kind with this many answers each."""
    rng = np.random.default_rng([seed, answers])
    cast = ["constant", "random", "contrary", "went_bad", "colluding", "agrees_always"]
    cast += ["newcomer", "one_class"] + ["nearest", "weak_on_one"] * corpus.anaphoric
    room = _PLANTED_SHARE * len(_annotations(corpus)) / (answers * len(cast))
    casts = int(np.clip(room, 1, _MOST_CASTS))
    honest = honest_annotators(corpus)
    for done in range(0, accounts, casts):
        cut, borrowed = _cut_short(corpus, honest, answers, rng)
        planted, kinds = plant(cut, cast * min(casts, accounts - done), answers, rng)
        yield Trial(planted, pd.concat([kinds, pd.Series(BORROWED, borrowed, dtype="str")]))


def _annotations(corpus: Corpus) -> pd.DataFrame:
    judgments = corpus.judgments.sort_values("time", kind="stable")
    shown = ~corpus.markables["hidden"].to_numpy()[judgments["item"]]
    judgments = judgments[shown & (judgments["mode"] == "annotation")]
    return judgments.drop_duplicates(["item", "annotator"], keep="last")


def _cut_short(
    corpus: Corpus, honest: pd.Index, answers: int, rng: np.random.Generator
) -> tuple[Corpus, list[str]]:
    """Move some answers of honest annotators to new accounts: real answers, at this workload."""
    rows = _annotations(corpus)
    work = rows["annotator"].value_counts().reindex(honest)
    judgments = corpus.judgments
    names, accounts = judgments["annotator"].astype("str"), []
    for name in rng.permutation(work.index[work >= answers])[:_BORROWED_ACCOUNTS]:
        items = rng.choice(rows.loc[rows["annotator"] == name, "item"], answers, replace=False)
        accounts.append(f"part-of-{name}")
        names = names.mask((names == name) & judgments["item"].isin(items), accounts[-1])
    return replace(corpus, judgments=judgments.assign(annotator=names)), accounts
