"""Checking the labels of a verdict against the corpus that it is about."""

from dataclasses import replace

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus
from cmpa_core.review.verdicts import Verdict


def checked(verdict: Verdict, corpus: Corpus) -> Verdict:
    """The verdict with its labels spelled as the corpus spells them.

    Raises:
        InputError: In anaphora, for a label that is no reading, or that links to nothing.
    """
    if not verdict.labels:
        return verdict
    labels = corpus.kind.parse_verdict(verdict.labels, known_classes(corpus))
    for label in labels:
        _check_link(label, verdict, corpus)
    return replace(verdict, labels=labels)


def known_classes(corpus: Corpus) -> list[str]:
    """The classes that annotators or controls gave."""
    return [*corpus.judgments["label"].cat.categories, *corpus.controls["label"].unique()]


def _check_link(label: str, verdict: Verdict, corpus: Corpus) -> None:
    """Refuse a link to an impossible antecedent, unless an annotator or a control gave that
    link."""
    item = corpus.find_item(verdict.document, verdict.markable)
    if item is None:  # kept for a later export, which may bring the antecedent too
        return
    for name in corpus.kind.antecedents_of(label):
        if corpus.find_item(verdict.document, name) not in (None, item):
            continue
        given = (corpus.judgments, corpus.controls)
        if not any((rows.loc[rows["item"] == item, "label"] == label).any() for rows in given):
            raise InputError(
                f"{label} links to {name!r}, which is not another markable of this document.",
                "Give the antecedent's id.",
            )
