"""What the review desk shows: what stands behind an item's label, and the verdicts so far, counted
as in the corpus paper's Table 9."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.causes.sorting import CAUSES, cause_of
from cmpa_core.analysis.causes.tables import evidence_on
from cmpa_core.analysis.estimate import slot_of
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import COMMENT_NAMES, clipped, counted, document_titles
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.model.arrays import Ints
from cmpa_core.review.curation import Curation
from cmpa_core.review.verdicts import verdict_name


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


def likely_cause(fitted: Fitted, item: int) -> tuple[str, str] | None:
    """The name of a disputed item's cause, and the evidence for it."""
    slot, estimate = slot_of(fitted, item), fitted.estimate
    if slot is None or not (cause := cause_of(estimate).iloc[slot]):
        return None
    return CAUSES[cause], evidence_on(estimate, [slot])[0]


def votes_in_words(corpus: Corpus, item: int, most: int = 5) -> str:
    """The commonest answers to an item, as in `cat (3), dog (1)`."""
    rows = corpus.judgments[corpus.judgments["item"] == item]
    rows = rows[rows["mode"] == "annotation"].drop_duplicates("annotator", keep="last")
    counts = rows["label"].astype("str").value_counts().head(most)
    said = (f"{corpus.kind.class_name(str(label))} ({count:,})" for label, count in counts.items())
    return ", ".join(said) or "No answers"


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


@once
def _disagreements(fitted: Fitted) -> pd.DataFrame:
    decisions = fitted.encoding.decisions
    disputed = np.bincount(decisions.candidates.item[decisions.annotations > 0]) > 1
    by_document = pd.Series(disputed).groupby(fitted.estimate.labels["document"])
    return pd.DataFrame({"markables": by_document.size(), "disagreement": by_document.sum()})


def verdict_counts(curation: Curation) -> pd.DataFrame:
    """Counts for all documents, and for each that has a verdict.

    They are of `markables`, those with `disagreement`, those `reviewed`, and of these the
    `ambiguous`, `problem` and `other`. Each also comes as a `_share` of the markables.
    """
    kinds = curation.decided["kind"]
    marks = {"ambiguous": curation.decided["labels"].map(len) > 1, "problem": kinds == "problem"}
    ruled = pd.DataFrame({"reviewed": kinds != "", **marks, "other": ~kinds.isin(marks)})
    counts = _disagreements(curation.analysis).join(
        ruled.groupby(curation.decided["document"]).sum(), how="outer"
    )
    counts = counts.fillna(0).astype("int64").rename(index=document_titles(curation.corpus))
    total = counts.sum().to_frame("All").T
    table = pd.concat([total, counts[counts["reviewed"] > 0]]) if len(counts) > 1 else total
    shares = table.drop(columns="markables").div(table["markables"], axis=0).add_suffix("_share")
    return pd.concat([table, shares], axis=1).rename_axis("title").reset_index()


def verdict_list(verdicts: pd.DataFrame) -> pd.DataFrame:
    """`decided` or `orphans`, the newest first, with the first `label` and all `labels` as text."""
    return verdicts.assign(
        verdict=list(map(verdict_name, verdicts["kind"], verdicts["labels"])),
        label=[next(iter(labels), "") for labels in verdicts["labels"]],
        labels=[" | ".join(labels) for labels in verdicts["labels"]],
        time=pd.to_datetime(verdicts["time"], format="ISO8601"),
    ).iloc[::-1]
