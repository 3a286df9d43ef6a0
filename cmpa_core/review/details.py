"""What stands behind one item's label: its voters, its gold, machines and comments."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import slot_of
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import COMMENT_NAMES, clipped, counted
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.model.arrays import Ints


@once
def _vote_slots(fitted: Fitted) -> Ints:
    decisions = fitted.encoding.decisions
    slots: Ints = decisions.candidates.item.astype(np.int32)[decisions.votes.candidate]
    return slots


def voters_of(fitted: Fitted, item: int) -> pd.DataFrame:
    """The judgments that the fit used on an item, by reading: who, and what they did."""
    encoding, slot = fitted.encoding, slot_of(fitted, item)
    votes = encoding.decisions.votes
    own = np.flatnonzero(_vote_slots(fitted) == (-1 if slot is None else slot))
    act = votes.validation[own] * (2 - votes.agree[own])
    voters = pd.DataFrame(
        {
            "annotator": encoding.annotators.take(votes.annotator[own]),
            "label": encoding.labels.take(
                encoding.decisions.candidates.label[votes.candidate[own]]
            ),
            "act": pd.Categorical.from_codes(act, pd.Index(["chose", "agreed", "disagreed"])),
        }
    )
    readings = fitted.estimate.labels_on(item)[["label", "number", "description"]]
    return voters.merge(readings, on="label").sort_values(
        ["number", "act", "annotator"], ignore_index=True
    )


def gold_readings(corpus: Corpus, item: int) -> list[str]:
    """The item's gold label, and then any others that the expert allowed."""
    readings = []
    for label, others in corpus.gold[corpus.gold["item"] == item][["label", "others"]].to_numpy():
        readings = [label, *others.split("|")]
    return [reading for reading in readings if reading]


def machine_answers(corpus: Corpus, item: int) -> dict[str, list[str]]:
    """The labels that machines gave an item, each with the machines that gave it."""
    rows = corpus.machines[corpus.machines["item"] == item]
    return {str(label): list(names) for label, names in rows.groupby("label")["machine"]}


def comments_on(corpus: Corpus, item: int, most: int = 6) -> list[str]:
    """Players' comments in words, those that most players made first."""
    comments = corpus.comments[corpus.comments["item"] == item].astype({"kind": "str"})
    players = comments.groupby(["kind", "text"])["annotator"].nunique().nlargest(most)
    remarks = []
    for kind, text, count in players.reset_index().to_numpy():
        about = COMMENT_NAMES.get(kind, kind.replace("_", " "))
        said = ", ".join(filter(None, [about, text and f"“{clipped(text, 300)}”"]))
        remarks.append(f"{counted(count, 'player')}: {said}")
    return remarks
