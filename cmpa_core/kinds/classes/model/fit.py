"""The steps of a classification's fit, in order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmpa_core.core.progress import Progress
from cmpa_core.core.settings import Settings
from cmpa_core.kinds.candidates.checks import SMALL_CAMP
from cmpa_core.kinds.classes.model.abilities import class_counts, estimate_abilities
from cmpa_core.kinds.classes.model.answer_sheet import Sheet
from cmpa_core.kinds.classes.model.camps import choose_camp
from cmpa_core.kinds.classes.model.confidence import option_confidence
from cmpa_core.kinds.classes.model.controls import controls_right, refit_for_controls
from cmpa_core.kinds.classes.model.labelling import Labelling, find_labels
from cmpa_core.kinds.classes.model.rare_classes import Limited, limit_rare_classes
from cmpa_core.kinds.classes.model.two_classes import LeadingPair
from cmpa_core.model.arrays import Floats
from cmpa_core.model.data.decisions import Decisions
from cmpa_core.model.inference.truth import SURE
from cmpa_core.model.result import Fit, Weights


class Safeguards(NamedTuple):
    """What the safeguards of a classification found. The defaults mean that none had to act.

    Attributes:
        trust: The model's say in the labels, from 0 to 1. The plain votes have the rest.
        contrary: With two main classes, the share of people who take them the other way round.
        opposed: The share of people in a second camp, who agree among themselves on other labels.
        changed_camp: Whether the camp that agrees most closely was set aside for the other.
        overruled: Whether known answers overturned the labels that agreement alone gave.
        missed_controls: The known candidates that the crowd's answers alone would miss.
        silenced: How many annotators were set aside for failing the known answers.
        rare_by_model, rare_by_votes: How many items the model and the votes put outside the
            commonest class, where that class has most of the votes and the model's number is more.
        rare_limited: Whether labels were changed to bring the two numbers closer.
    """

    trust: float = 1.0
    contrary: float = 0.0
    opposed: float = 0.0
    changed_camp: bool = False
    overruled: bool = False
    missed_controls: tuple[int, ...] = ()
    silenced: int = 0
    rare_by_model: int = 0
    rare_by_votes: int = 0
    rare_limited: bool = False


@dataclass(frozen=True, kw_only=True)
class ClassFit(Fit):
    """A fit, with whether `subtypes` of item decided between the two commonest classes."""

    subtypes: bool
    safeguards: Safeguards


def fit_classes(decisions: Decisions, settings: Settings, progress: Progress) -> ClassFit:
    """Find the labels, apply the safeguards, and describe the crowd by those labels."""
    sheet, limit = Sheet.of(decisions), settings.max_sweeps
    options, classes = sheet.options, decisions.candidates.n_classes
    first = _right_way_round(sheet, find_labels(sheet, limit, progress=progress), limit)
    camps = choose_camp(sheet, first, limit)
    labelling = camps.labelling
    if len(sheet.known):
        labelling = refit_for_controls(sheet, labelling, limit)
    pair = LeadingPair.of(sheet, labelling)

    progress("Looking for subtypes of item", 1 / 2)
    refined = pair.with_subtypes(limit) if pair else None
    unlimited = labelling.scores
    if refined is not None and _no_worse_on_controls(sheet, refined, unlimited):
        unlimited = refined
    limited = limit_rare_classes(sheet, labelling, unlimited)
    if not _no_worse_on_controls(sheet, limited.scores, unlimited):
        limited = Limited(unlimited)
    scores, views = limited.scores, limited.doubts or (limited.scores,)

    # To the extent that the model is not trusted, every vote gets the same weight: that of an
    # annotator halfway between guessing and perfect.
    trust, vote = labelling.trust, np.log(classes + 1) * labelling.voice[:, None]
    plain = sheet.chosen @ np.repeat(vote, len(options.sizes))
    plain += options.log_prior(np.full(classes, 1 / classes))
    blended = sheet.with_known(trust * scores + (1 - trust) * plain)
    belief, evidence = options.softmax(blended)
    log_belief = np.maximum(blended - options.spread(evidence[:, None]), -2 * SURE)

    contrary = pair.contrary_share if pair else 0.0
    against = 0.0 if len(sheet.known) else max(contrary, camps.opposed)
    sure_of_side = np.interp(against, [SMALL_CAMP, 1 / 2], [1, 0])

    counts = class_counts(decisions, sheet, belief)
    crowd_estimates = estimate_abilities(sheet, labelling, counts, settings.seed)
    confidence = option_confidence(sheet, labelling, views, trust * float(sure_of_side))
    places = options.place(decisions.candidates.item, decisions.candidates.kind)
    yes, no = trust * labelling.yes + (1 - trust) * vote, trust * labelling.no
    return ClassFit(
        probability=decisions.with_known(belief[places], 1, 0),
        score=log_belief[places],
        confidence=decisions.with_known(confidence[places], 1, 0),
        counts=counts,
        weights=Weights(yes[:, options.group], no[:, options.group]),
        crowd_estimates=crowd_estimates,
        trace=labelling.trace,
        converged=labelling.converged,
        subtypes=unlimited is refined,
        exclusive=True,
        safeguards=Safeguards(
            trust=trust,
            contrary=contrary,
            opposed=camps.opposed,
            changed_camp=camps.changed,
            overruled=camps.overruled or labelling is not camps.labelling,
            missed_controls=tuple(decisions.known[~controls_right(sheet, scores)].tolist()),
            silenced=int(np.sum(labelling.voice < 1)),
            rare_by_model=limited.by_model,
            rare_by_votes=limited.by_votes,
            rare_limited=scores is not unlimited,
        ),
    )


def _no_worse_on_controls(sheet: Sheet, new: Floats, old: Floats) -> bool:
    return bool(controls_right(sheet, new).sum() >= controls_right(sheet, old).sum())


def _right_way_round(sheet: Sheet, labelling: Labelling, max_sweeps: int) -> Labelling:
    """Swap the two main classes back if a few busy annotators have reversed them against most
    people."""
    pair = LeadingPair.of(sheet, labelling)
    if pair and pair.contrary_share > 1 / 2:
        return find_labels(sheet, max_sweeps, start=pair.swapped())
    return labelling
