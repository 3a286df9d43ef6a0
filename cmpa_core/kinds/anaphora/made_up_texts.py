"""Made-up documents of any size: clauses of filler words, with chains of markables."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.corpus import RawCorpus
from cmpa_core.simulation.crowd import Codes

_CLASS_SHARES = {"DN": 0.42, "DO": 0.50, "NR": 0.04, "PR": 0.04}
_MEAN_DOCUMENT = 200
_GENRES = ("fiction", "reference")
_NOUNS = "baker pilot heron lantern orchard ferry clerk kettle bridge tailor meadow parcel otter"
_ADJECTIVES = "old quiet green narrow bright small patient distant crooked busy pale"
_VERBS = "saw followed passed found praised missed painted"
# Each markable is three words and is followed by a fourth: a verb, or the sentence's full stop.
_STRIDE = 4
_SENTENCE = 2 * _STRIDE
_PARAGRAPH = 6 * _SENTENCE


def made_up_texts(markables: int, rng: np.random.Generator) -> RawCorpus:
    """Documents, markables and gold, without judgments."""
    document, position = _deal_into_documents(markables, rng)
    kind = rng.choice(list(_CLASS_SHARES), markables, p=list(_CLASS_SHARES.values()))
    kind[position == 0] = "DN"
    refers = (kind == "DN") | (kind == "DO")
    first_mention = _first_mentions(kind, refers, position, rng)
    ids = np.array([f"m{number + 1}" for number in range(position.max() + 1)], object)
    previous = pd.Series(position).groupby(first_mention).shift(fill_value=0).to_numpy()
    width = len(str(document[-1] + 1))
    names = pd.Index([f"text-{number:0{width}}" for number in range(1, document[-1] + 2)])
    keys = pd.DataFrame({"document": names[document], "markable": ids[position]})
    words = _words(first_mention, position, rng)
    start = position * _STRIDE
    return RawCorpus(
        documents=_documents(names, np.split(words, np.flatnonzero(position == 0)[1:])),
        markables=keys.assign(
            start=start,
            end=start + 2,
            head_start=start + 2,
            head_end=start + 2,
            text=words[:, 0] + " " + words[:, 1] + " " + words[:, 2],
        ),
        gold=keys.assign(
            label=np.where(kind == "DO", ("DO(" + ids + ")")[previous], kind),
            chain=np.where(refers, ("chain-" + ids)[position[first_mention]], ""),
            others="",
        ),
    )


def _deal_into_documents(markables: int, rng: np.random.Generator) -> tuple[Codes, Codes]:
    """Each markable's document, and its position there."""
    shortest = _MEAN_DOCUMENT // 4
    lengths = shortest + rng.geometric(1 / (_MEAN_DOCUMENT - shortest), markables // shortest + 1)
    starts = np.cumsum(lengths) - lengths
    document = np.searchsorted(starts, np.arange(markables), side="right") - 1
    return document, np.arange(markables) - starts[document]


def _first_mentions(
    kind: NDArray[np.str_], refers: NDArray[np.bool_], position: Codes, rng: np.random.Generator
) -> Codes:
    """The markable that opens each one's chain. A DO joins the chain of a recent mention."""
    item = np.arange(len(kind))
    last_referring = np.maximum.accumulate(np.where(refers, item, 0))
    back = np.minimum(rng.geometric(0.25, len(kind)), position)
    parent = np.where(kind == "DO", last_referring[item - back], item)
    while (parent[parent] != parent).any():
        parent = parent[parent]
    return parent


def _words(first_mention: Codes, position: Codes, rng: np.random.Generator) -> NDArray[np.object_]:
    """(markables, 4) words. The mentions of a chain share their adjective and noun."""

    def draw(vocabulary: str) -> NDArray[np.object_]:
        return rng.choice(np.array(vocabulary.split(), object), len(position))

    subject = position % 2 == 0
    article = np.array(["the", "The"], object)[subject.astype(int)]
    closing = draw(_VERBS)
    closing[~subject | (np.roll(position, -1) == 0)] = "."
    adjective, noun = draw(_ADJECTIVES)[first_mention], draw(_NOUNS)[first_mention]
    return np.column_stack([article, adjective, noun, closing])


def _documents(names: pd.Index, words: list[NDArray[np.object_]]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "document": name,
            "title": f"Simulated text {number + 1}",
            "genre": _GENRES[number % len(_GENRES)],
            "tokens": text.ravel().tolist(),
            "sentences": list(range(0, text.size, _SENTENCE)),
            "paragraphs": list(range(0, text.size, _PARAGRAPH)),
        }
        for number, (name, text) in enumerate(zip(names, words, strict=True))
    )
