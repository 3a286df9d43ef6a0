"""Letting a few controls (known answers) outweigh a majority that makes the same mistakes.

Fixing the labels of twenty items is not enough: colluders who agree on a thousand others still look
nearly perfect. So the controls are used as a test. Annotators who fail it despite a good record get
almost no weight, and the new fit is kept if it gets more controls right. A ring of many accounts
may meet too few controls each to fail, so everyone whom the fit follows is also tested as one.

Controls are often the hardest items, such as those that a reviewer corrected. Honest people fail
those too, and any other fit does better on them by chance. So controls alone silence nobody: the
answers on all items must also show that the suspects stand apart from the rest.
"""

import numpy as np

from cmpa_core.kinds.classes.model.answer_sheet import Sheet
from cmpa_core.kinds.classes.model.labelling import (
    AGREEING,
    SILENCED,
    TRIAL_SWEEPS,
    Labelling,
    find_labels,
)
from cmpa_core.model.arrays import Flags, Floats

_FAILED = -2.0  # nats: their answers on the controls are seven times likelier from habit alone
_FEWEST_MENDED = 2  # controls that the new fit must correct; a single one could itself be wrong
# The share of their informedness that honest people may keep by a ring's labels. A ring ignores the
# items, so they keep only what light annotators borrow from the crowd. It is looser than where
# camps are chosen without controls, since the controls must agree too.
_KEPT_UNDER_A_RING = 1 / 2


def refit_for_controls(sheet: Sheet, labelling: Labelling, max_sweeps: int) -> Labelling:
    """The labelling, or one without a ring that gets clearly more of the controls right."""
    work = sheet.given.sum(axis=1)
    if np.sum(~controls_right(sheet, labelling.scores)) < _FEWEST_MENDED or not work.any():
        return labelling
    best = labelling
    for suspects in (_failed(sheet, labelling), ~labelling.discounted(work)):
        rival = _without_a_ring(sheet, labelling, suspects, max_sweeps)
        if rival and better_on_controls(sheet, rival, best):
            best = rival
    return best


def _without_a_ring(
    sheet: Sheet, labelling: Labelling, suspects: Flags, max_sweeps: int
) -> Labelling | None:
    """The labels of everyone but the (J,) `suspects`, if those others agree among themselves, and
    the suspects' labels have little to do with their answers."""
    if suspects.all() or not suspects.any():
        return None
    voice, work = np.where(suspects, SILENCED, 1), sheet.given.sum(axis=1)
    rest = find_labels(sheet, min(max_sweeps, TRIAL_SWEEPS), voice=voice)
    by_suspects, by_own = (each.informedness @ (work * ~suspects) for each in (labelling, rest))
    if rest.trust < AGREEING or by_suspects >= _KEPT_UNDER_A_RING * by_own:
        return None
    if by_suspects < -_KEPT_UNDER_A_RING * by_own:
        # Contrary annotators are informative once the labels are the right way round.
        return find_labels(sheet, max_sweeps, start=rest.belief)
    return rest if rest.converged else find_labels(sheet, max_sweeps, voice=voice)


def better_on_controls(sheet: Sheet, one: Labelling, other: Labelling) -> bool:
    """Whether `one` labelling gets clearly more of the known answers right than the `other`."""
    right, otherwise = controls_right(sheet, one.scores), controls_right(sheet, other.scores)
    # The standard deviation of the difference between two equally good fits.
    noise = np.sqrt(np.sum(right != otherwise))
    return bool(right.sum() - otherwise.sum() >= max(_FEWEST_MENDED, noise))


def controls_right(sheet: Sheet, scores: Floats) -> Flags:
    """For each known answer, whether (M,) `scores` give it more than even odds."""
    if not len(sheet.known):
        return np.zeros(0, bool)
    right: Flags = sheet.options.softmax(scores)[0][sheet.known] > 0.5
    return right


def _failed(sheet: Sheet, labelling: Labelling) -> Flags:
    """(J,) which annotators the fit relies on, although they did far worse on the controls than it
    predicts."""
    options, skills = sheet.options, labelling.skills
    truth, controlled = np.zeros(len(options)), np.zeros((options.n_items, 1))
    truth[sheet.known], controlled[sheet.known_item] = 1, 1
    hits, met = sheet.chosen_by(truth), sheet.attended.T @ options.by_group(truth)
    by_habit = sheet.chosen_by(options.spread(controlled)) * skills.log_chance(labelling.shares)
    evidence = np.sum(hits * labelling.yes + (met - hits) * labelling.no - by_habit, axis=1)
    failed: Flags = (evidence < _FAILED) & (labelling.informedness > 0)
    return failed
