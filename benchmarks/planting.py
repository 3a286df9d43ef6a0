"""Accounts of known kinds, planted among the annotators of a corpus that has gold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cmpa_core.api.questions import corpus_of
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import Corpus, RawCorpus, Receipt, SourceRead
from cmpa_core.simulation.crowd import Codes

_SOURCE = "planted accounts"
_NOTE = Finding("planted", "Accounts whose names start with 'planted-' are simulated.")
_CARE = 0.92  # how often a careful account is right
_COPIED = 0.9  # how many answers a colluding account takes from its partner
_COLLUDERS_CARE = 0.5
_LINKS_IN_VIEW = 8
_OPENING = np.datetime64("2024-01-08T00:00:00", "s")


@dataclass(frozen=True, eq=False)
class Stage:
    """The markables that an account can be shown: those with annotations and a gold label."""

    corpus: Corpus
    rng: np.random.Generator

    @cached_property
    def annotations(self) -> pd.DataFrame:
        judgments = self.corpus.judgments
        hidden = self.corpus.markables["hidden"].to_numpy()[judgments["item"]]
        return judgments[(judgments["mode"] == "annotation") & ~hidden]

    @cached_property
    def gold(self) -> "pd.Series[str]":
        gold = self.corpus.gold_labels.set_index("item")["label"]
        return gold[gold.index.isin(self.annotations["item"])]

    @cached_property
    def classes(self) -> "pd.Series[str]":
        kinds = self.corpus.kind.classes_of(pd.Index(self.gold))
        return pd.Series(kinds, self.gold.index)

    @cached_property
    def commonest(self) -> str:
        """The answer that is right most often: the hardest constant answer to catch."""
        return str(self.gold.mode().iloc[0])

    @cached_property
    def _visible(self) -> pd.DataFrame:
        return self.corpus.markables[~self.corpus.markables["hidden"]]

    def draw(self, count: int, among: pd.Index | None = None) -> Codes:
        """Items as a platform deals them: a stretch of text, or else any."""
        items = (self.gold.index if among is None else among).to_numpy()
        count = min(count, len(items))
        if self.corpus.anaphoric:
            return np.roll(items, -self.rng.integers(len(items)))[:count]
        return self.rng.choice(items, count, replace=False)

    @cached_property
    def links(self) -> dict[int, list[str]]:
        """For each item, links to the markables that end before it starts, the nearest first."""
        links = {}
        for _, rows in self._visible.groupby("document"):
            by_end = rows.sort_values(["end", "start"], ascending=[True, False])
            names = [f"DO({name})" for name in by_end["markable"]]
            for item, stop in zip(
                rows.index, np.searchsorted(by_end["end"], rows["start"]).tolist(), strict=True
            ):
                links[item] = names[max(stop - _LINKS_IN_VIEW, 0) : stop][::-1]
        return links

    @cached_property
    def _class_names(self) -> list[str]:
        return sorted(set(self.classes))

    def guess(self, item: int) -> str:
        """Any class; for DO, any markable in view."""
        kind = self._class_names[self.rng.integers(len(self._class_names))]
        if not (self.corpus.anaphoric and kind == "DO"):
            return kind
        links = self.links[item] or ["DN"]
        return links[self.rng.integers(len(links))]

    def wrong(self, item: int) -> str:
        """A guess of another class than the gold's."""
        while True:
            answer = self.guess(item)
            if (answer[:2] if self.corpus.anaphoric else answer) != self.classes[item]:
                return answer

    def careful(self, item: int, care: float = _CARE) -> str:
        return str(self.gold[item]) if self.rng.random() < care else self.wrong(item)

    def answering(self, items: Codes, answer: Callable[[int], str]) -> pd.DataFrame:
        return pd.DataFrame({"item": items, "label": [answer(item) for item in items]})


def _went_bad(stage: Stage, count: int) -> pd.DataFrame:
    good, bad = np.array_split(stage.draw(count), 2)
    return pd.concat([stage.answering(good, stage.careful), stage.answering(bad, stage.guess)])


def _agrees_always(stage: Stage, count: int) -> pd.DataFrame:
    """Validates the answers on markables where annotators differ, as a game would ask."""
    proposed = stage.annotations[["item", "label"]].drop_duplicates()
    disputed = proposed[proposed.duplicated("item", keep=False)].astype({"label": "str"})
    shown = disputed.sample(min(count, len(disputed)), random_state=stage.rng)
    return shown.assign(validation=True)


def _one_class(stage: Stage, count: int) -> pd.DataFrame:
    items = stage.draw(count, stage.gold.index[stage.gold == stage.commonest])
    return stage.answering(items, lambda _: stage.commonest)


def _weak_on_one(stage: Stage, count: int) -> pd.DataFrame:
    """Careful, but never sees the rarest class, which makes up a fifth of what they are shown."""
    rare = stage.classes == stage.classes.value_counts().index[-1]
    blind = stage.draw(count // 5, stage.gold.index[rare])
    seen = stage.draw(count - len(blind), stage.gold.index[~rare])
    answers = [stage.answering(blind, stage.wrong), stage.answering(seen, stage.careful)]
    return pd.concat(answers).sample(frac=1, random_state=stage.rng)


def _each(answer: Callable[[Stage, int], str]) -> Callable[[Stage, int], pd.DataFrame]:
    return lambda stage, count: stage.answering(stage.draw(count), lambda item: answer(stage, item))


KINDS: Mapping[str, Callable[[Stage, int], pd.DataFrame]] = {
    "constant": _each(lambda stage, _: stage.commonest),
    "random": _each(Stage.guess),
    "nearest": _each(lambda stage, item: (stage.links[item] or ["DN"])[0]),
    "contrary": _each(Stage.wrong),
    "agrees_always": _agrees_always,
    "went_bad": _went_bad,
    "colluding": _each(lambda stage, item: stage.careful(item, _COLLUDERS_CARE)),
    "careful": _each(Stage.careful),
    "newcomer": lambda stage, _: stage.answering(stage.draw(3), stage.wrong),
    "one_class": _one_class,
    "weak_on_one": _weak_on_one,
}
"""How each kind of account gives a number of answers. The last four are honest."""


def plant(
    corpus: Corpus, kinds: Sequence[str], answers: int, rng: np.random.Generator
) -> tuple[Corpus, "pd.Series[str]"]:
    """The corpus with one more account for each of `kinds`, and the kind of each new account.

    A `colluding` account comes with a partner, whose name is its own and `-copy`. Each account
    gives an answer a day.
    """
    stage = Stage(corpus, rng)
    if stage.classes.nunique() < 2:
        raise InputError("Planting needs gold labels of two classes or more.", "Add gold.")
    if "nearest" in kinds and not (corpus.anaphoric and corpus.has_text):
        raise InputError("Only anaphoric texts have a nearest antecedent.", "Plant other kinds.")
    accounts, planted = {}, {}
    for number, kind in enumerate(kinds, 1):
        name = f"planted-{number}-{kind}"
        accounts[name], planted[name] = KINDS[kind](stage, answers), kind
        if kind == "colluding":
            own = stage.answering(accounts[name]["item"].to_numpy(), stage.careful)
            copied = rng.random(len(own)) < _COPIED
            own["label"] = accounts[name]["label"].where(copied, own["label"])
            accounts[f"{name}-copy"], planted[f"{name}-copy"] = own, kind
    rows = pd.concat(
        [
            table.assign(annotator=name, time=_OPENING + np.arange(len(table)).astype("m8[D]"))
            for name, table in accounts.items()
        ],
        ignore_index=True,
    )
    return _with_judgments(corpus, rows), pd.Series(planted)


def _with_judgments(corpus: Corpus, rows: pd.DataFrame) -> Corpus:
    keys = (
        corpus.markables[["document", "markable"]]
        .take(rows["item"].to_numpy())
        .reset_index(drop=True)
    )
    added = rows.join(keys).assign(source=_SOURCE, line=np.arange(len(rows)) + 1)
    given = corpus.judgments.assign(validation=corpus.judgments["mode"] == "validation")
    receipt = Receipt((SourceRead(_SOURCE, "Simulation", len(rows)),), findings=(_NOTE,))
    return corpus_of(
        RawCorpus(
            judgments=pd.concat([given, added], ignore_index=True),
            documents=corpus.documents,
            markables=corpus.markables,
            gold=corpus.gold,
            comments=corpus.comments,
            receipt=corpus.receipt + receipt,
            fixed_kind=corpus.kind.name,
        )
    )
