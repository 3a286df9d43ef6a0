"""The evidence behind one markable's label, and behind one annotator's flag."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted, position_of, slot_of
from cmpa_core.analysis.labels import (
    candidate_table,
    label_table,
    winners,
)
from cmpa_core.analysis.wording import COMMENT_NAMES, clipped, counted, describe_labels
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.weak_links import restates_label
from cmpa_core.kinds.candidates.leave_one_out import Checked, answers_of, validations_of
from cmpa_core.kinds.candidates.lookalikes import shared_mistakes
from cmpa_core.kinds.candidates.support import confidence_of
from cmpa_core.kinds.ticks.options import options_on
from cmpa_core.model.arrays import Ints


def readings_of(fitted: Fitted, item: int) -> pd.DataFrame:
    """An item's candidates, the label first, each with its `number`, its `description` and its
    `confidence`. With ticks they are its options, the likeliest first."""
    if not fitted.corpus.kind.by_option:
        return _whole_labels(fitted, item)
    options = options_on(fitted, item)
    return options.assign(number=options.index + 1, description=options["label"])


def _whole_labels(fitted: Fitted, item: int) -> pd.DataFrame:
    slot = slot_of(fitted, item)
    rows = np.empty(0, np.intp)
    if slot is not None:
        rows = np.arange(*fitted.encoding.decisions.candidates.bounds[slot : slot + 2])
        rows = rows[
            np.lexsort((-fitted.posterior.score[rows], rows != winners(fitted).candidate[slot]))
        ]
    table = candidate_table(fitted).take(rows).reset_index(drop=True)
    return table.assign(
        confidence=confidence_of(fitted)[rows],
        number=np.arange(len(table)) + 1,
        description=describe_labels(fitted.corpus, list(table["document"]), list(table["label"])),
    )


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
    readings = _whole_labels(fitted, item)[["label", "number", "description"]]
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


def worst_answers(fitted: Fitted, annotator: str, count: int = 20) -> pd.DataFrame:
    """Annotations that differ from the label, starting with those that other annotators contradict
    most.

    A different link into the label's own chain is not a mistake, and is left out.
    """
    return _worst(fitted, answers_of(fitted), annotator, count)


def worst_validations(fitted: Fitted, annotator: str, count: int = 20) -> pd.DataFrame:
    """Validations that contradict the label, in the same order as `worst_answers`."""
    return _worst(fitted, validations_of(fitted), annotator, count)


def shared_answers(fitted: Fitted, annotator: str, partner: str) -> pd.DataFrame:
    """The wrong answers that both gave, the least likely first."""
    shared = shared_mistakes(fitted, annotator, partner)
    return _cases(fitted, shared[np.argsort(fitted.posterior.score[shared])]).assign(act="chose")


def _worst(fitted: Fitted, judgments: Checked, annotator: str, count: int) -> pd.DataFrame:
    decisions = fitted.encoding.decisions
    own = np.flatnonzero(judgments.annotator == position_of(fitted, annotator))
    own = own[np.lexsort((judgments.candidate[own], judgments.right[own]))]
    candidate, vote = judgments.candidate[own], judgments.vote[own]
    is_label = candidate == winners(fitted).candidate[decisions.candidates.item[candidate]]
    agree, validation = decisions.votes.agree[vote], decisions.votes.validation[vote]
    act = np.select([~validation, agree], ["chose", "agreed with"], "disagreed with")
    against = np.flatnonzero((is_label != agree) & (is_label | ~restates_label(fitted, candidate)))[
        :count
    ]
    return _cases(fitted, candidate[against]).assign(act=act[against])


def _cases(fitted: Fitted, chosen: Ints) -> pd.DataFrame:
    """Each of these candidates as an `answer`, beside its markable's label."""
    encoding = fitted.encoding
    candidates = encoding.decisions.candidates
    labels = label_table(fitted).take(candidates.item[chosen]).reset_index(drop=True)
    return labels[["item", "document", "markable", "label", "confidence"]].assign(
        answer=encoding.labels.take(candidates.label[chosen])
    )
