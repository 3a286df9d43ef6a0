"""Agreement on ticks: on whole sets by the MASI distance, and on each option as a yes or a no."""

from functools import cached_property

import numpy as np
import pandas as pd

from cmpa_core.analysis.agreement.classes import each_against_the_rest, yes_and_no
from cmpa_core.analysis.agreement.coefficients import (
    Crossed,
    Tally,
    crowd_coefficients,
    pair_coefficients,
)
from cmpa_core.analysis.agreement.result import WHY_THEY_DIFFER, Agreement
from cmpa_core.corpus.distances import NOMINAL
from cmpa_core.kinds.ticks.labels import options_with, tick_table
from cmpa_core.model.arrays import Flags, Ints


class OptionAgreement(Agreement):
    """`Agreement` in which `by_class` is about the options, and `confusion` about whole sets."""

    most_printed_classes = 0  # whole sets as headings are too wide for a terminal
    _raw_meaning = "How far the ticks of two annotators of one {noun} overlap."
    _sentence = (
        "The ticks of two annotators of the same {noun} overlap by {raw:.0%}. Allowing for "
        "chance, Krippendorff’s alpha with the MASI distance is {alpha}."
    )

    @cached_property
    def by_class(self) -> pd.DataFrame:
        answers = self._answers
        options = options_with(self.corpus.kind, answers.labels)
        ticked = tick_table(answers.labels, options)
        table = crowd_coefficients(each_option(answers.item, ticked[answers.label]), NOMINAL)
        if self.annotator_count == 2:
            one, other = self._side_by_side(answers.label)
            pair = pair_coefficients(pair_by_option(ticked[one], ticked[other]), NOMINAL)
            table = table.join(pair.filter(like="cohen_kappa"))
        table.insert(0, "class", options)
        table.insert(1, "annotations", np.bincount(answers.label) @ ticked)
        return self._with_reasons(table, "all or none of the answers compared tick this option")

    def captions(self, most_classes: int) -> dict[str, str]:
        line = (
            "With 95% intervals. Sets that overlap agree in part (MASI). An option is scored as a "
            f"yes or a no. {WHY_THEY_DIFFER}"
        )
        return super().captions(most_classes) | {"coefficients": line}

    def heading(self, name: str) -> str:
        return self.corpus.kind.class_name(name)

    def _lists_classes(self) -> bool:
        return True


def each_option(item: Ints, ticked: Flags) -> Tally:
    """`each_against_the_rest` for answers × options."""
    unit = np.unique(item, return_inverse=True)[1]
    answer, option = np.nonzero(ticked)
    size, options = np.bincount(unit).astype(np.float64), ticked.shape[1]
    cells, ticks = np.unique(unit[answer] * options + option, return_counts=True)
    each_alone = np.zeros(len(size), np.intp), np.ones(len(size)), 1
    counts = Tally(cells // options, cells % options, ticks.astype(np.float64), *each_alone)
    return each_against_the_rest(counts, options, size)


def pair_by_option(one: Flags, other: Flags) -> Crossed:
    """`pair_against_the_rest` for two annotators' tables of items × options."""
    return yes_and_no(len(one), (one & other).sum(axis=0), one.sum(axis=0), other.sum(axis=0))


AGREEMENT = OptionAgreement
