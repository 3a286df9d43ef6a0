"""Turning a corpus into the integer arrays that the models read, with the ids to translate back."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis.selection import codes_of, leave_out, select_judgments, split_workloads
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus, Receipt
from cmpa_core.kinds.anaphora.team_chains import with_common_links
from cmpa_core.model.arrays import Flags, Ints
from cmpa_core.model.data.decisions import FEW_CLASSES, Candidates, Decisions, Votes
from cmpa_core.model.procedure import Procedure, choose_procedure


@dataclass(frozen=True, eq=False)
class Encoding:
    """The decisions of a fit, with what each of their numbers stands for.

    Attributes:
        rows: For each vote, its row in `corpus.judgments`.
        items: For each fitted item, its row in `corpus.markables`; ascending.
        receipt: The corpus's receipt, with the judgments that the fit leaves out.
        ticked: Labels × classes, where labels are sets and the classes are their options.
    """

    decisions: Decisions
    rows: Ints
    items: Ints
    annotators: pd.Index
    labels: pd.Index
    classes: pd.Index
    receipt: Receipt
    procedure: Procedure
    ticked: Flags = field(default_factory=lambda: np.zeros((0, 0), bool))


def encode(corpus: Corpus, settings: Settings) -> Encoding:
    """Choose the judgments, find each markable's candidates and build the decisions."""
    rows, receipt = select_judgments(corpus, settings)
    if settings.preset != "paper":
        corpus = with_common_links(corpus, rows)
    judgments = corpus.judgments
    validation = codes_of(judgments, "mode")[rows] == 1
    item, label = judgments["item"].to_numpy()[rows], codes_of(judgments, "label")[rows]

    # A control proposes its label as an annotation does, but casts no vote.
    labels, known_item, known_label = _controls(corpus, item[~validation])
    item, label = np.append(item, known_item), np.append(label, known_label)
    proposing = np.append(~validation, np.ones(len(known_item), bool))
    proposed = _used(label[proposing])
    on_scale = corpus.kind.scale is not None
    exclusive = corpus.kind.one_true_label and not on_scale  # its points are not rival classes
    procedure = choose_procedure(
        settings, one_true_label=exclusive, classes=len(proposed), on_scale=on_scale
    )
    every_class = exclusive and settings.preset != "paper" and 2 <= len(proposed) <= FEW_CLASSES
    if every_class:
        found = _every_class(item, label, proposing)
    elif procedure is Procedure.CLASSES:
        found = _proposed_and_common(item, label, proposing)
    else:
        found = _proposed_labels(item, label, proposing)
    candidate, known = np.split(found.of_judgment, [len(rows)])
    if (stray := candidate < 0).any():
        reason = "validates a label that is not a candidate"
        receipt = leave_out(corpus, receipt, rows[stray], reason)
        rows, candidate, validation = rows[~stray], candidate[~stray], validation[~stray]

    items, slot = _compact(found.item)
    kinds, classes = pd.factorize(corpus.kind.classes_of(labels), sort=True)
    used_classes, kind = _compact(kinds[found.label])
    candidates = Candidates(slot, found.label, kind, len(used_classes), every_class)

    named = pd.Categorical(judgments["annotator"])[rows]
    if settings.max_workload is not None:
        named = split_workloads(judgments.take(rows), settings.max_workload)
    active, annotator = _compact(named.codes)
    agree = judgments["agree"].to_numpy()[rows]
    votes = Votes(annotator, candidate, validation, agree, len(active))

    if unjudged := int((~corpus.markables["hidden"]).sum()) - len(items):
        subject = f"{corpus.kind.noun} has" if unjudged == 1 else f"{corpus.kind.noun}s have"
        receipt = receipt.noting(f"{unjudged:,} {subject} no annotation, and so no label.")
    return Encoding(
        decisions=Decisions(candidates, votes, known),
        rows=rows,
        items=items,
        annotators=named.categories[active],
        labels=labels,
        classes=pd.Index(classes)[used_classes],
        receipt=receipt,
        procedure=procedure,
    )


def _controls(corpus: Corpus, annotated: Ints) -> tuple[pd.Index, Ints, Ints]:
    """All labels, and the item and label code of each control on an annotated item.

    Labels that only a control gives come last, so that the judgments' codes still hold.
    """
    controls = corpus.controls[np.isin(corpus.controls["item"], annotated, kind="table")]
    given = corpus.judgments["label"].cat.categories
    labels = given.append(pd.Index(controls["label"]).difference(given))
    codes = labels.get_indexer(pd.Index(controls["label"])).astype(np.int32)
    return labels, controls["item"].to_numpy(np.int32), codes


class _Found(NamedTuple):
    """The sorted candidates' `item` and `label`, and each judgment's candidate, or -1."""

    item: Ints
    label: Ints
    of_judgment: Ints


def _every_class(item: Ints, label: Ints, annotation: Flags) -> _Found:
    items, labels = _used(item[annotation]), _used(label[annotation])
    slot, kind = _places(items, item), _places(labels, label)
    candidate = np.where((slot < 0) | (kind < 0), -1, slot * len(labels) + kind)
    return _Found(np.repeat(items, len(labels)), np.tile(labels, len(items)), candidate)


def _proposed_labels(item: Ints, label: Ints, annotation: Flags) -> _Found:
    width = int(label.max()) + 1
    codes, keys = pd.factorize(item.astype(np.int64) * width + label)
    proposed = _used(codes[annotation])
    proposed = proposed[np.argsort(keys[proposed])]
    return _Found(keys[proposed] // width, keys[proposed] % width, _places(proposed, codes))


def _proposed_and_common(item: Ints, label: Ints, annotation: Flags) -> _Found:
    """The candidates when there are many classes: those proposed for an item, plus those common
    enough to be likely even where nobody proposed them."""
    answers = np.bincount(label[annotation])
    common = np.flatnonzero(answers * FEW_CLASSES >= answers.sum())
    items = _used(item[annotation])
    found = _proposed_labels(
        np.append(item, np.repeat(items, len(common))),
        np.append(label, np.tile(common, len(items))),
        np.append(annotation, np.ones(len(items) * len(common), bool)),
    )
    return found._replace(of_judgment=found.of_judgment[: len(item)])


def _used(codes: Ints) -> Ints:
    """The codes that occur, ascending."""
    return np.flatnonzero(np.bincount(codes) > 0)


def _places(listed: Ints, codes: Ints) -> Ints:
    """Where each of `codes` stands in `listed`, or -1."""
    table = np.full(int(codes.max()) + 1, -1, np.int32)
    table[listed] = np.arange(len(listed))
    return table.take(codes)


def _compact(codes: Ints) -> tuple[Ints, Ints]:
    """The codes in use, ascending, and `codes` renumbered to count only those."""
    used = _used(codes)
    return used, _places(used, codes)
