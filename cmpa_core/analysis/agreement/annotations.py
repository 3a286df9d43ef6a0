"""The annotations that agreement is measured on: one for each person on an item, as numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cmpa_core.analysis.selection import codes_of, select_judgments
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus, Receipt
from cmpa_core.corpus.distances import Distance
from cmpa_core.model.arrays import Flags, Ints


@dataclass(frozen=True, eq=False)
class Annotations:
    """The annotations that count.

    Attributes:
        item, annotator, label, of_class: A code for each answer.
        classes: The name of each class code, sorted.
        document: For each item of the corpus, its row in `corpus.documents`.
        labels: The spelling of each label code.
        distance: Between label codes.
        receipt: The corpus's, with the judgments that are left out.
    """

    item: Ints
    annotator: Ints
    label: Ints
    of_class: Ints
    classes: pd.Index
    document: Ints
    labels: pd.Index
    distance: Distance
    receipt: Receipt

    def busiest(self, most: int) -> Ints:
        """The codes of at most this many annotators, by falling workload."""
        loads = np.bincount(self.annotator)
        return np.argsort(-loads, kind="stable")[: min(most, np.count_nonzero(loads))]

    def by_item(self, annotator: int, values: Ints) -> Ints:
        """One annotator's entries of `values`, at their items; -1 where they gave no answer."""
        own, row = self.annotator == annotator, np.full(len(self.document), -1, np.int32)
        row[self.item[own]] = values[own]
        return row


def annotation_rows(corpus: Corpus, settings: Settings) -> tuple[Ints, Receipt]:
    """The rows of the annotations that `exclude` and `repeats` leave, and the receipt for them."""
    if settings.repeats == "all":  # people would agree with themselves
        settings = replace(settings, repeats="last")
    rows, receipt = select_judgments(corpus, settings)
    return rows[codes_of(corpus.judgments, "mode")[rows] == 0], receipt


def annotations_of(
    corpus: Corpus, settings: Settings, is_local: Callable[[pd.Index], Flags]
) -> Annotations:
    """Number the annotations. A label that `is_local` gets another code in each document."""
    rows, receipt = annotation_rows(corpus, settings)
    item = corpus.judgments["item"].to_numpy(np.int64)[rows]
    names = pd.Index(corpus.documents["document"])
    document = names.get_indexer(pd.Index(corpus.markables["document"]))
    spellings = corpus.judgments["label"].cat.categories
    label = codes_of(corpus.judgments, "label")[rows].astype(np.int64)
    if (local := is_local(spellings)).any():
        label = label + local[label] * (document[item] + 1) * len(spellings)
    label, used = pd.factorize(label, sort=True)
    labels = spellings[used % len(spellings)]
    of_label, classes = pd.factorize(corpus.kind.classes_of(labels), sort=True)
    uses = np.bincount(label[np.bincount(item)[item] > 1], minlength=len(labels))
    return Annotations(
        item=item,
        annotator=codes_of(corpus.judgments, "annotator")[rows],
        label=label,
        of_class=of_label[label],
        classes=pd.Index(classes),
        document=document,
        labels=labels,
        distance=corpus.kind.distance(labels, uses),
        receipt=receipt,
    )
