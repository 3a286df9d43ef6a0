"""How far the probabilities of a classification can be believed."""

import numpy as np

from cmpa_core.kinds.classes.model.answer_sheet import Sheet
from cmpa_core.kinds.classes.model.labelling import Labelling
from cmpa_core.model.arrays import Floats
from cmpa_core.model.inference.confidence import design_effect, error_correlation, vote_confidence


def option_confidence(
    sheet: Sheet, labelling: Labelling, views: tuple[Floats, ...], trust: float
) -> Floats:
    """(M,) the chance that each option is right.

    Each of the `views` is (M,) scores, and they are equally likely. They are softened to allow for
    correlated errors, averaged, and blended with a simple count of votes to the extent that the
    model is not trusted. The count alone is used where the only two annotators differ, since
    nothing can show which of them is better.
    """
    options = sheet.options
    temperature = options.spread(design_effect(*shared_errors(sheet, labelling))[:, None])
    modelled: Floats = np.mean(
        [options.softmax(scores / temperature)[0] for scores in views], axis=0
    )
    answers = options.spread(options.by_item(sheet.votes)[:, None])
    counted = vote_confidence(sheet.votes, answers, len(options.group))
    if len(sheet.given) == 2 and not len(sheet.known):
        modelled = np.where((sheet.votes > 0) & (sheet.votes < answers), counted, modelled)
    return trust * modelled + (1 - trust) * counted


def shared_errors(sheet: Sheet, labelling: Labelling) -> tuple[float, Floats]:
    """The correlation ρ between two annotators being right on one item, and (I,) n, each item's
    effective number of answers. Annotators are weighted by informedness."""
    skills, belief = labelling.skills, labelling.belief
    weight = np.maximum(labelling.informedness, 0) * labelling.voice
    above, below = (weight[:, None] * (right - skills.sensitivity) for right in (1, 0))
    joint = float(belief @ sheet.weigh(above, below) ** 2)
    alone = float(belief @ sheet.weigh(above**2, below**2))
    pairs, squares = (sheet.attended @ weight) ** 2, sheet.attended @ weight**2
    voices = np.maximum(pairs / np.maximum(squares, 1e-300), 1)
    return error_correlation(joint, alone, pairs.sum(), squares.sum()), voices
