"""Players who link markables, on made-up texts or on the demo's stories."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import Corpus, RawCorpus, Receipt
from cmpa_core.kinds.anaphora.brackets import read_brackets
from cmpa_core.kinds.anaphora.formats.simulated_xml import masxml_documents
from cmpa_core.kinds.anaphora.labels import ANAPHORIC_CLASSES, Anaphora
from cmpa_core.kinds.anaphora.made_up_texts import made_up_texts
from cmpa_core.simulation import Drawn, Simulator, Size
from cmpa_core.simulation.crowd import Codes
from cmpa_core.simulation.game import Task, play
from cmpa_core.simulation.simulator import DEMO_DIFFICULTY

_NEW, _NON_REFERRING, _PREDICATIVE = range(3)
_NEAR_MENTIONS = 8
_COMMENTS_OF_A_KIND = 5
_FAR = 15  # markables
_DEMO_PLAYERS = 160
_DEMO_ANNOTATIONS = 10
_DEMO_NOTE = Finding(
    "demo", "The demo's texts are fiction, and their reference readings are model-labelled."
)


class AnaphoraSimulator(Simulator):
    """Wrong answers are links to nearby mentions, and wrong classes."""

    layouts = ("csv", "masxml")

    def draw(self, size: Size, rng: np.random.Generator) -> Drawn:
        if size.classes is not None:
            raise InputError("The classes of anaphora are fixed.", "Leave the classes out.")
        return play(anaphoric_task(made_up_texts(size.items, rng), rng), size, rng)

    def demo(self, folder: Path, rng: np.random.Generator) -> Drawn:
        texts = RawCorpus.merge([read_brackets(path) for path in sorted(folder.glob("*.txt"))])
        texts = replace(texts, receipt=Receipt(findings=(_DEMO_NOTE,)))
        size = Size(len(texts.markables), _DEMO_PLAYERS, _DEMO_ANNOTATIONS)
        raw, planted = play(anaphoric_task(texts, rng), size, rng, DEMO_DIFFICULTY)
        return Drawn(replace(raw, comments=_comments(texts, raw.judgments, rng)), planted)

    def files(self, corpus: Corpus, layout: str) -> Iterator[tuple[str, pd.DataFrame | str]]:
        return masxml_documents(corpus) if layout == "masxml" else super().files(corpus, layout)

    def doubts(self, corpus: Corpus, layout: str) -> list[Finding]:
        if layout == "masxml" or self.kind.owns(pd.Categorical(corpus.judgments["label"])):
            return []
        text = "nobody gave a link, so the tables will load as a classification."
        return [Finding("no_link", text)]


SIMULATE = AnaphoraSimulator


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


def _comments(
    reference: RawCorpus, judgments: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """A few comments of each kind that Phrase Detectives offers, where one could be prompted."""
    gold, markables = reference.gold, reference.markables
    since_last_mention = gold.index.to_series().groupby([gold["document"], gold["chain"]]).diff()
    occasions = {
        ("ambiguous", "I can read this in two ways."): gold["others"] != "",
        ("out_of_context_window", "The earlier mention has scrolled out of view."): (
            gold["label"].str.startswith("DO") & (since_last_mention > _FAR)
        ),
        ("not_selectable", "I want to pick two phrases together."): gold["label"].str.contains(" "),
        ("parse_error", "The highlight seems too long."): markables["end"] > markables["start"] + 4,
    }
    keys = ["document", "markable"]
    annotations = judgments.loc[~judgments["validation"], [*keys, "annotator", "time"]]
    comments = []
    for (kind, text), fitting in occasions.items():
        chances = annotations.merge(gold.loc[fitting, keys])
        chosen = chances.sample(min(_COMMENTS_OF_A_KIND, len(chances)), random_state=rng)
        comments.append(chosen.assign(kind=kind, text=text))
    return pd.concat(comments, ignore_index=True)
