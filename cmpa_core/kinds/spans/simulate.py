"""A crowd that marks names in made-up texts, and misses, mistypes and stretches some."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.kinds.spans.notation import Span, read_spans, tokens_of, write_spans
from cmpa_core.simulation import Drawn, Simulator, Size
from cmpa_core.simulation.crowd import deal_communities, numbered


class _Community(NamedTuple):
    """A planted kind of annotator: how often it finds a span, then gives it the right boundaries
    and type, and how many false spans it marks in a text."""

    name: str
    share: float
    finds: float
    boundary: float
    type: float
    false: float
    seconds: float
    spammer: bool = False


_COMMUNITIES = (
    _Community("careful", 0.36, 0.93, 0.95, 0.96, 0.05, 40),
    _Community("average", 0.26, 0.78, 0.85, 0.88, 0.2, 28),
    _Community("sparing", 0.16, 0.5, 0.92, 0.92, 0.02, 20),
    _Community("loose", 0.12, 0.88, 0.55, 0.85, 0.6, 25),
    _Community("marks nothing", 0.04, 0, 1, 1, 0, 3, spammer=True),
    _Community("random", 0.06, 0, 1, 1, 2.5, 6, spammer=True),
)
_TYPES = ("PER", "LOC", "ORG")
_SYLLABLES = ("ba", "del", "fi", "gor", "ka", "lun", "mé", "nor", "pi", "ras", "sto", "vu")
_FILLERS = (
    *("we heard that", "later wrote to", "was seen near", "and then", "had no word from"),
    *("came back with news of", "stayed away from", "but", "asked again about", "left for"),
)
_SPANS_A_TEXT = 3
_WORKLOAD_SPREAD = 0.7


class SpanSimulator(Simulator):
    """`classes` is the number of types."""

    def draw(self, size: Size, rng: np.random.Generator) -> Drawn:
        types = list(numbered("type-", size.classes)) if size.classes else list(_TYPES)
        dealt = rng.permutation(
            deal_communities(size.annotators, [it.share for it in _COMMUNITIES])
        )
        workload = rng.lognormal(0, _WORKLOAD_SPREAD, size.annotators)
        ids, people = numbered("text-", size.items), numbered("player-", size.annotators, width=3)
        texts, truth = zip(*(_text(types, rng) for _ in ids), strict=True)
        rows = []
        for name, text, true in zip(ids, texts, truth, strict=True):
            tokens = tokens_of(text)
            for who in rng.choice(size.annotators, size.seats, False, workload / workload.sum()):
                habit = _COMMUNITIES[dealt[who]]
                label = write_spans(_answer(habit, true, tokens, types, rng))
                rows.append(
                    (name, people[who], label, round(habit.seconds * rng.lognormal(0, 0.4)))
                )
        judgments = pd.DataFrame(rows, columns=["markable", "annotator", "label", "seconds"])
        judgments["time"] = np.datetime64("2024-01-01", "s") + 60 * rng.permutation(len(rows))
        crowd = pd.DataFrame(_COMMUNITIES).take(dealt).reset_index(drop=True)
        planted = crowd[["spammer", "finds", "boundary", "type", "false"]].copy()
        planted.insert(0, "annotator", people)
        planted.insert(1, "community", crowd["name"])
        given = judgments["annotator"].value_counts().reindex(people, fill_value=0)
        planted.insert(3, "judgments", given.to_numpy())
        raw = RawCorpus(
            judgments,
            gold=pd.DataFrame({"markable": ids, "label": list(map(write_spans, truth))}),
            texts=pd.DataFrame({"markable": ids, "text": texts}),
        )
        return Drawn(raw, planted)

    def files(self, corpus: Corpus, layout: str) -> Iterator[tuple[str, pd.DataFrame | str]]:
        answers = corpus.judgments[["markable", "annotator", "time", "seconds", "label"]]
        yield "judgments.csv", _a_row_a_span(answers.astype({"time": "M8[s]"}))
        yield "gold.csv", _a_row_a_span(corpus.gold[["markable", "label"]])
        yield "texts.csv", corpus.markables[["markable", "text"]]


SIMULATE = SpanSimulator


def _text(types: list[str], rng: np.random.Generator) -> tuple[str, list[Span]]:
    def filler() -> str:
        return " ".join(_FILLERS[it] for it in rng.integers(len(_FILLERS), size=2))

    text, spans = filler().capitalize(), []
    for _ in range(rng.poisson(_SPANS_A_TEXT)):
        words = rng.integers(len(_SYLLABLES), size=(rng.integers(1, 3), 2))
        name = " ".join("".join(_SYLLABLES[it] for it in word).capitalize() for word in words)
        spans.append(
            Span(len(text) + 1, len(text) + 1 + len(name), types[rng.integers(len(types))])
        )
        text += f" {name} {filler()}"
    return f"{text}.", spans


def _answer(
    habit: _Community,
    truth: list[Span],
    tokens: list[tuple[int, int]],
    types: list[str],
    rng: np.random.Generator,
) -> list[Span]:
    spans = []
    for start, end, name in truth:
        finds, bounds, keeps_type, to_the_left = rng.random(4).tolist()
        if bounds > habit.boundary and to_the_left < 1 / 2:
            start = max(first for first, _ in tokens if first < start)
        elif bounds > habit.boundary:
            end = min(last for _, last in tokens if last > end)
        if keeps_type > habit.type:
            name = types[(types.index(name) + rng.integers(1, len(types))) % len(types)]
        spans += [Span(start, end, name)] * (finds < habit.finds)
    for place in rng.integers(len(tokens), size=rng.poisson(habit.false)):
        start, end = tokens[place]
        if not any(start < each.end and each.start < end for each in spans):
            spans.append(Span(start, end, types[rng.integers(len(types))]))
    return spans


def _a_row_a_span(answers: pd.DataFrame) -> pd.DataFrame:
    blank: Sequence[tuple[object, ...]] = [(None, None, "")]
    sets = [read_spans(label) or blank for label in answers["label"]]
    spans = pd.DataFrame([it for own in sets for it in own], columns=["start", "end", "label"])
    rows = answers.drop(columns="label").take(np.arange(len(sets)).repeat([*map(len, sets)]))
    return rows.reset_index(drop=True).join(spans.astype({"start": "Int64", "end": "Int64"}))
