"""The rivals that a fit must face: one for each way in which it is known to go wrong.

Each function takes the standing fit, and gives a rival or, where that mistake cannot have been
made, nothing. None of them decides: `rivals` does.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_expit

from cmpa_core.kinds.candidates.checks import SMALL_CAMP
from cmpa_core.kinds.classes.model.answer_sheet import ClassOptions, Sheet
from cmpa_core.kinds.classes.model.confidence import shared_errors
from cmpa_core.kinds.classes.model.labelling import find_labels
from cmpa_core.kinds.classes.model.rivals import APART, LIKELIER, Rival, Sides, agreement, kept
from cmpa_core.kinds.classes.model.subtypes import find_subtypes
from cmpa_core.model.arrays import Floats, Ints

_MOST = 0.75  # of the items, for two classes to count as a pair; two of three equal ones hold less
_KEPT_OF_A_CLASS = 1 / 2  # by subtypes, unless the votes leave it less
_INFORMED = 0.1  # the agreement with the labels that shows more than spam does

# The quantile of informedness, weighted by answers, that defines the leaders; colluders may give
# only a fifth of the answers.
_LEADERS = 0.85
_FOLLOWED = 0.6  # of the leaders' informedness; on two classes, that is 74% right against 90%
_FEWEST_ANSWERS = 10  # with fewer, someone's skill is mostly borrowed from the crowd
_CAMP, _FEWEST_IN_CAMP = 1 / 4, 3  # of the people; fewer cast no doubt, or agree by luck
_SILENCED = 0.01  # the weight left to those set aside; it decides items that nobody else answered
_AGREEING = 1 / 3  # the trust that the others' own fit needs; random answers seldom reach it
_TRIAL_SWEEPS = 30  # a camp appears within a few sweeps, whereas guessers never converge
_SAMPLE, _SAMPLE_EACH = 100_000, 50  # answers in all, and for the average annotator
_LARGEST_SAMPLE = 1 / 3  # of the items; a larger one saves too little
_HARDLY_APART = (1 + APART) / 2  # a wide margin for a sample's error

# The commonest class's share of the votes' labels at which the votes become a rival, and from which
# they are preferred. With more even classes, it is likelier that the crowd leans to one answer.
_DOMINANT = (2 / 3, 4 / 5)
_CORRELATED = 0.015  # independent errors measure up to about 0.01 by chance
_WHOLE_VOTE = 0.15  # informedness; low, so that the strict count as much as the lenient
_TIE = 1e-9  # sums that differ only by their order are equal


def reversal(fit: Rival, max_sweeps: int) -> Rival | None:
    """The two main classes swapped, since contrary people agree just as honest ones do."""
    if (pair := _leading_pair(fit)) is None:
        return None
    sheet, swapped = fit.sheet, fit.labelling.belief.copy()
    table = sheet.options.parts(swapped)[0]
    table[:, pair] = table[:, pair[::-1]]
    if Sides.of(sheet, fit.labelling.belief, swapped).backers <= SMALL_CAMP:
        return None
    labelling = find_labels(sheet, max_sweeps, start=swapped)
    return Rival("reversal", sheet, labelling, labelling.scores)


def without_the_leaders(fit: Rival, max_sweeps: int) -> Rival | None:
    """Without everyone whom the fit follows, if that leaves many people or it misses controls.

    A fit follows whoever agrees most, so five accounts that copy each other can look like experts,
    and make fifteen honest people look like guessers. The others' fit is a rival if they agree
    among themselves far more than with the standing labels. Guessers do not, and nor do weak
    annotators beside good ones.
    """
    work, informedness = fit.sheet.given.sum(axis=1), fit.labelling.informedness
    counted = work >= (_FEWEST_ANSWERS if fit.controls_right.all() else 1)
    if not counted.any():
        return None
    best = np.quantile(informedness, _LEADERS, weights=work * counted, method="inverted_cdf")
    followed = informedness >= _FOLLOWED * best
    few = np.sum(counted & ~followed) < max(_FEWEST_IN_CAMP, _CAMP * counted.sum())
    if (few and fit.controls_right.all()) or followed.all() or not followed.any():
        return None
    sheet, voice = fit.sheet, np.where(followed, _SILENCED, 1)
    sweeps = min(max_sweeps, _TRIAL_SWEEPS)
    if _hopeless_on_a_sample(fit, voice, sweeps):
        return None
    rest = find_labels(sheet, sweeps, voice=voice)
    if rest.trust < _AGREEING or (share := kept(fit, rest)) >= APART:
        return None
    if share < -APART:  # contrary people are informative once the labels are turned round
        rest = find_labels(sheet, max_sweeps, start=rest.belief)
        return Rival("reversal", sheet, rest, rest.scores)
    if not rest.converged:
        rest = find_labels(sheet, max_sweeps, voice=voice)
    return Rival("camp", sheet, rest, rest.scores)


def _hopeless_on_a_sample(fit: Rival, voice: Floats, sweeps: int) -> bool:
    """Whether, on a sample of a large sheet, the people with a (J,) `voice` gain little by a fit
    of their own. That is the usual outcome, and on all items it costs more than the first fit."""
    sheet = fit.sheet
    share = max(_SAMPLE, _SAMPLE_EACH * len(voice)) / len(sheet.ballots.item)
    if share > _LARGEST_SAMPLE or not fit.controls_right.all():
        return False
    sample = sheet.only(np.random.default_rng(0).random(sheet.options.n_items) < share)
    return kept(fit, find_labels(sample, sweeps, voice=voice)) >= _HARDLY_APART


def with_subtypes(fit: Rival, max_sweeps: int) -> Rival | None:
    """Subtypes of item decide between the two main classes, if they fit clearly better.

    The mixture assigns its subtypes to classes by trusting everyone, so it is given only the
    informed annotators. It also expects most answers to be right, so it can take a class that is
    often missed for a subtype of the other. It may not halve a class and go below the votes.
    """
    if (pair := _leading_pair(fit)) is None:
        return None
    sheet, labelling, options = fit.sheet, fit.labelling, fit.sheet.options
    heard = (agreement(sheet, labelling.belief)[0] > _INFORMED) & (labelling.voice == 1)
    answers = _yeses_and_noes(sheet, pair)[:, np.flatnonzero(np.repeat(heard, 2))]
    belief, votes = (options.parts(each)[0][:, pair] for each in (labelling.belief, sheet.votes))
    items = np.flatnonzero((np.diff(answers.indptr) > 0) & (belief.sum(axis=1) > 0.5))
    if not len(items) or (mixture := find_subtypes(answers[items], max_sweeps)) is None:
        return None
    after, before, voted = (
        np.array([np.sum(lead < 0), np.sum(lead > 0)])
        for lead in (mixture.log_odds, np.diff(belief[items]), np.diff(votes[items]))
    )
    if np.any(after < np.minimum(_KEPT_OF_A_CLASS * before, voted)):
        return None
    scores, cells = fit.scores.copy(), np.ix_(items, pair)
    table = options.parts(scores)[0]
    both = np.logaddexp(*table[cells].T)
    table[cells] = both[:, None] + log_expit(np.outer(mixture.log_odds, [-1, 1]))
    return Rival("subtypes", sheet, labelling, scores, LIKELIER)


def as_rare_as_voted(fit: Rival, max_sweeps: int) -> Rival | None:
    """Beside a dominant class, the others get no more items than the votes give them.

    Several people err together on the dominant class's hard items. To a model of independent errors
    those look like items of a rare class that most people miss. Of the items on which the fit
    overturns the votes, this rival keeps those that the fit is surest of.
    """
    sheet, labelling, options = fit.sheet, fit.labelling, fit.sheet.options
    common = int(labelling.shares.argmax())
    if options.sizes[common] > 1:
        return None
    weight = np.clip(labelling.informedness / _WHOLE_VOTE, 1e-3, 1) * labelling.voice
    vote_gap = _gap(options, sheet.chosen @ np.repeat(weight, len(options.sizes)), common)
    by_votes = np.sum(vote_gap > _TIE) + np.sum(np.abs(vote_gap) <= _TIE) / 2
    dominance = 1 - by_votes / options.n_items
    if dominance <= _DOMINANT[0]:
        return None
    gap, movable = _gap(options, fit.scores, common), vote_gap <= _TIE
    shift = _shift(np.sort(gap[movable & (gap > 0)]), max(int(np.sum(gap > 0) - by_votes), 0))
    if not shift:
        return None
    scores = fit.scores.copy()
    options.parts(scores)[0][movable, common] += shift
    likelier = dominance >= _DOMINANT[1] and shared_errors(sheet, labelling)[0] > _CORRELATED
    return Rival("votes", sheet, labelling, scores, LIKELIER if likelier else 1 - LIKELIER)


PROPOSALS: tuple[Callable[[Rival, int], Rival | None], ...] = (
    reversal,
    without_the_leaders,
    with_subtypes,
    as_rare_as_voted,
)
"""In order: first whom to follow, and then how to read their answers."""


def _leading_pair(fit: Rival) -> Ints | None:
    """The groups of the two commonest classes, if they hold most of the items and the smaller
    outnumbers all other classes together."""
    shares = fit.labelling.shares * (fit.sheet.options.sizes == 1)
    pair = np.sort(np.argsort(-shares, kind="stable")[:2])
    others = 1 - shares[pair].sum()
    return pair if others <= min(1 - _MOST, shares[pair].min()) else None


def _yeses_and_noes(sheet: Sheet, pair: Ints) -> csr_array:
    """I × 2J, each annotator's answers of the second of the `pair`, beside those of the first."""
    item, annotator, kind, weight = sheet.ballots
    no, yes = (sheet.options.group[kind] == group for group in pair)
    kept, (items, annotators) = no | yes, sheet.attended.shape
    places = (item[kept], 2 * annotator[kept] + no[kept])
    return csr_array((weight[kept], places), shape=(items, 2 * annotators))


def _gap(options: ClassOptions, values: Floats, group: int) -> Floats:
    """(I,) by how much each item's best other option exceeds this group, in (M,) `values`."""
    others = values.copy()
    options.parts(others)[0][:, group] = -np.inf
    return options.top(others) - options.parts(values)[0][:, group]


def _shift(gaps: Floats, most: int) -> float:
    """A number above at most so many of the ascending `gaps`, and clear of all of them.

    Items with the same answers have the same gap, and so move together or not at all.
    """
    if most >= len(gaps):
        return float(gaps[-1]) + 1 if len(gaps) else 0.0
    first_kept = gaps[most]
    moved = gaps[gaps < first_kept - _TIE]
    return float(moved[-1] + first_kept) / 2 if len(moved) else 0.0
