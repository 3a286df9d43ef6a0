"""Two mistakes that a fit can make where two classes hold most of the items.

It can take the classes the wrong way round, since contrary annotators agree with each other just
as honest ones do. And it can follow a lenient group on borderline items; see `subtypes`. Both
checks look at the two commonest classes alone, so a rare third one changes neither.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_expit

from cmpa_core.kinds.classes.model.answer_sheet import Sheet
from cmpa_core.kinds.classes.model.labelling import Labelling
from cmpa_core.kinds.classes.model.subtypes import find_subtypes
from cmpa_core.model.arrays import Floats, Ints

# The share of items that the two classes must hold; two of three equal classes hold less.
_MOST = 0.75
_INFORMED = 0.1  # the least difference between someone's rates of yes on the two classes


@dataclass(frozen=True)
class LeadingPair:
    """The two commonest classes of a labelling, as the groups `no` and `yes`."""

    sheet: Sheet
    labelling: Labelling
    no: int
    yes: int

    @classmethod
    def of(cls, sheet: Sheet, labelling: Labelling) -> Self | None:
        """The pair, if it holds most of the items."""
        shares = labelling.shares * (sheet.options.sizes == 1)
        no, yes = np.sort(np.argsort(-shares, kind="stable")[:2])
        return cls(sheet, labelling, no, yes) if shares[no] + shares[yes] >= _MOST else None

    @cached_property
    def _belief(self) -> Floats:
        """I × 2, the probabilities of no and of yes."""
        return self.sheet.options.parts(self.labelling.belief)[0][:, [self.no, self.yes]]

    @cached_property
    def _answers(self) -> csr_array:
        """I × 2J, each annotator's yeses beside their noes."""
        groups = len(self.sheet.options.sizes)
        items, annotators = self.sheet.attended.shape
        chosen = self.sheet.chosen.tocoo()
        annotator, group = np.divmod(chosen.col, groups)
        kept = (group == self.no) | (group == self.yes)
        places = (chosen.row[kept] // groups, 2 * annotator[kept] + (group[kept] == self.no))
        return csr_array((chosen.data[kept], places), shape=(items, 2 * annotators))

    @cached_property
    def _contrast(self) -> tuple[Floats, Floats]:
        """(J,) each annotator's rate of yes on yes items less that on no items, and its standard
        error. Two answers at their overall rate are added to each, so a constant scores 0."""
        counts = self._answers.T @ (self._belief * self.sheet.checked[:, None])
        yeses, answers = counts[::2], counts[::2] + counts[1::2]
        usual = ((yeses.sum(axis=1) + 1e-9) / (answers.sum(axis=1) + 2e-9))[:, None]
        rates = (yeses + 2 * usual) / (answers + 2)
        return rates[:, 1] - rates[:, 0], np.sqrt(np.sum(0.25 / (answers + 2), axis=1))

    @property
    def contrary_share(self) -> float:
        """Of the people who distinguish the two classes, the share who answer opposite to the
        labels.

        Everyone counts once, however much they answered, and less if it is unclear which side they
        are on.
        """
        contrast, error = self._contrast
        side = np.tanh(contrast / error / 2)
        return float(np.sum(side[side < 0] ** 2) / (np.sum(side**2) + 1))

    def swapped(self) -> Floats:
        """(M,) the labelling's probabilities with the two classes exchanged."""
        belief = self.labelling.belief.copy()
        self.sheet.options.parts(belief)[0][:, [self.yes, self.no]] = self._belief
        return belief

    def with_subtypes(self, max_sweeps: int) -> Floats | None:
        """(M,) scores in which subtypes decide between the two classes, if there are any.

        The mixture assigns its subtypes to classes by trusting everyone, so it is given only the
        annotators who distinguish the classes. Otherwise a class could become a subtype of the
        other.
        """
        heard = (self._contrast[0] > _INFORMED) & (self.labelling.voice == 1)
        answers = self._answers[:, np.flatnonzero(np.repeat(heard, 2))]
        items = np.flatnonzero((np.diff(answers.indptr) > 0) & (self._belief.sum(axis=1) > 0.5))
        mixture = find_subtypes(answers[items], max_sweeps) if len(items) else None
        if mixture is None or self._dissolves_a_class(items, mixture.log_odds):
            return None
        scores = self.labelling.scores.copy()
        table = self.sheet.options.parts(scores)[0]
        both = np.logaddexp(table[items, self.no], table[items, self.yes])
        table[items, self.yes] = both + log_expit(mixture.log_odds)
        table[items, self.no] = both + log_expit(-mixture.log_odds)
        return scores

    def _dissolves_a_class(self, items: Ints, log_odds: Floats) -> bool:
        """Whether these odds of yes leave a class under half of its `items`, and fewer than the
        votes give it.

        The mixture expects most answers to be right. So it can take a whole class that is often
        missed for a subtype of the other.
        """
        votes = self.sheet.options.parts(self.sheet.votes)[0][:, [self.no, self.yes]]
        before, voted = (
            _majorities(np.diff(each[items]).ravel()) for each in (self._belief, votes)
        )
        return bool(np.any(_majorities(log_odds) < np.minimum(before / 2, voted)))


def _majorities(lead: Floats) -> Ints:
    """How many items go to no and to yes, from each item's `lead` of yes over no."""
    return np.array([np.sum(lead < 0), np.sum(lead > 0)])
