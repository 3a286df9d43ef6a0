"""What a simulated crowd is asked: each markable's right answers and its likely wrong ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.corpus import RawCorpus
from cmpa_core.kinds.anaphora.labels import ANAPHORIC_CLASSES, Anaphora

Codes = NDArray[np.integer]
EASY_ANSWER = 0
_NEW, _NON_REFERRING, _PREDICATIVE = range(3)
_NEAR_MENTIONS = 8


@dataclass(frozen=True, eq=False)
class Task:
    """Answers are positions in `labels`; `EASY_ANSWER` is DN, or the commonest class.

    Attributes:
        reference: The markables and their gold, row for row.
        labels: Every answer that can be given.
        classes: The names of the classes.
        label_class: The class of each label.
        readings: (markables, R) right answers, the gold first; unused places repeat it.
        lures: (markables, L) wrong answers, the most tempting first.
    """

    reference: RawCorpus
    labels: pd.Index
    classes: pd.Index
    label_class: Codes
    readings: Codes
    lures: Codes


def classification_task(markables: int, classes: int, rng: np.random.Generator) -> Task:
    """A task with classes of falling frequency, where each class is most often mistaken for the
    next."""
    labels = pd.Index([f"class-{k:0{len(str(classes))}}" for k in range(1, classes + 1)])
    frequency = np.arange(1, classes + 1) ** -0.5
    truth = rng.choice(classes, markables, p=frequency / frequency.sum()).astype(np.int32)
    ids = pd.DataFrame({"markable": "m" + pd.Series(np.arange(1, markables + 1)).astype("str")})
    return Task(
        reference=RawCorpus(markables=ids, gold=ids.assign(label=labels[truth])),
        labels=labels,
        classes=labels,
        label_class=np.arange(classes),
        readings=truth[:, None],
        lures=np.add.outer(truth, np.arange(1, classes, dtype=np.int32)) % classes,
    )


def labelled_texts_task(texts: pd.DataFrame, rng: np.random.Generator) -> Task:
    """Make a task of classifying given texts.

    Args:
        texts: The columns item, text, label and `also`, which is a second right class or "".
        rng: Draws each text's own order of tempting wrong classes.

    Returns:
        The task, with the labels as its gold.
    """
    labels = pd.Index(texts["label"].value_counts().index)
    second = texts["also"].where(texts["also"] != "", texts["label"])
    readings = np.column_stack([labels.get_indexer(pd.Index(c)) for c in (texts["label"], second)])
    wrong = [rng.permutation(np.setdiff1d(np.arange(len(labels)), right)) for right in readings]
    ids = pd.DataFrame({"markable": texts["item"]})
    return Task(
        reference=RawCorpus(
            markables=ids.assign(text=texts["text"]),
            gold=ids.assign(label=texts["label"], others=texts["also"]),
        ),
        labels=labels,
        classes=labels,
        label_class=np.arange(len(labels)),
        readings=readings,
        lures=np.array([np.resize(classes, len(labels) - 1) for classes in wrong]),
    )


def anaphoric_task(reference: RawCorpus, rng: np.random.Generator) -> Task:
    """The task set by markables in text order, each with a gold `label`, `others` and `chain`."""
    gold = reference.gold
    links = pd.Series("DO(" + gold["markable"].astype("str") + ")")
    unlinked = pd.Series(["DN", "NR", "PR"])
    spelled = [gold["label"].astype("str"), *_other_readings(gold)]
    codes, labels = pd.factorize(pd.concat([unlinked, links, *spelled]))
    link_to, *right = codes[len(unlinked) :].astype(np.int32).reshape(-1, len(gold))
    readings = np.column_stack(right)
    classes = pd.Index(ANAPHORIC_CLASSES)
    return Task(
        reference=reference,
        labels=pd.Index(labels),
        classes=classes,
        label_class=classes.get_indexer(Anaphora().classes_of(pd.Index(labels))),
        readings=readings,
        lures=_wrong_answers(reference, link_to, readings, rng),
    )


def _other_readings(gold: pd.DataFrame) -> list["pd.Series[str]"]:
    ambiguous = gold.loc[gold["others"] != "", "others"].astype("str")
    others = ambiguous.str.split("|", expand=True).reindex(gold.index)
    return [column.fillna(gold["label"]) for _, column in others.items()]


def _wrong_answers(
    reference: RawCorpus, link_to: Codes, readings: Codes, rng: np.random.Generator
) -> Codes:
    """The likely wrong answers: links to four nearby mentions, then the wrong classes.

    Nearer mentions tend to come first.
    """
    count = len(readings)
    near, usable = _near_mentions(reference)
    distance = np.arange(_NEAR_MENTIONS) + rng.exponential(2.0, near.shape)
    order = np.argsort(np.where(usable, distance, np.inf), axis=1)[:, :4]
    links = np.take_along_axis(np.where(usable, link_to[near], -1), order, axis=1)
    unlinked = np.tile(np.array([_NEW, _PREDICATIVE, _NON_REFERRING], np.int32), (count, 1))
    lures = np.hstack([links, unlinked])
    wrong = (lures >= 0) & (lures[:, :, None] != readings[:, None, :]).all(axis=2)
    place = np.arange(lures.shape[1] - 1) % wrong.sum(axis=1, keepdims=True)
    wrong_first = np.argsort(~wrong, axis=1, kind="stable")
    return np.take_along_axis(lures, np.take_along_axis(wrong_first, place, axis=1), axis=1)


def _near_mentions(reference: RawCorpus) -> tuple[Codes, NDArray[np.bool_]]:
    """The markables just before each, and which refer and end before it in the same document."""
    markables = reference.markables
    before = np.arange(len(markables))[:, None] - np.arange(1, _NEAR_MENTIONS + 1)
    near = before.clip(0)
    document = pd.factorize(markables["document"])[0]
    refers = (reference.gold["chain"] != "").to_numpy()
    earlier = markables["end"].to_numpy()[near] < markables["start"].to_numpy()[:, None]
    return near, (before >= 0) & (document[near] == document[:, None]) & refers[near] & earlier
