"""How far the probabilities of a classification can be believed.

The model takes errors to be independent, and in real crowds they are not. With r the correlation of
two annotators' errors, an item's n answers are worth only n / (1 + r(n - 1)). And the whole crowd
can be wrong together, the more often the higher r is and the more its people disagree on
that class.

The constants were fitted on real crowds; docs/reference/measurements.md says how, and how they fare
on others.
"""

import numpy as np

from cmpa_core.kinds.classes.model.answer_sheet import Sheet
from cmpa_core.kinds.classes.model.labelling import Labelling
from cmpa_core.model.arrays import Floats, Ints
from cmpa_core.model.inference.confidence import error_correlation, vote_confidence

_BY_CHANCE = 0.01  # the correlation that independent errors can show
_HIDDEN = 5  # a fit hides most of the correlation, by moving its labels to where people err
_UNSEEN = 0.17  # presumed with two answers an item, where none can show; it fades with more
_LAPSE = 0.84  # times r and the share of dissent, the chance that an item's answers tell nothing
_USUAL_MISTAKES = 3  # added to each pair of classes, so that a few mistakes make no pattern


def option_confidence(
    sheet: Sheet, labelling: Labelling, views: list[tuple[float, Floats]]
) -> Floats:
    """(M,) the chance that each option is right.

    Each of the `views` is the chance of a fit, and its (M,) scores. They are softened, averaged,
    and blended with a simple count of votes to the extent that the model is not trusted. The count
    alone is used where the only two annotators differ, since nothing can show which is better.
    """
    options, classes = sheet.options, len(sheet.options.group)
    measured, voices = shared_errors(sheet, labelling)
    correlation = max(measured - _BY_CHANCE, 0) + _UNSEEN / max(voices.mean() - 1, 1) ** 2
    raised = min(_HIDDEN * correlation / (1 + (_HIDDEN - 1) * correlation), 1)
    temperature = options.spread(1 + raised * (voices[:, None] - 1))
    confused = _confusions(sheet, labelling)
    confidence = np.zeros(len(options))
    for chance, scores in views:
        confidence += chance * options.softmax((scores + confused) / temperature)[0]

    answers, leading = options.by_item(sheet.votes), options.top(sheet.votes)
    counted = vote_confidence(sheet.votes, options.spread(answers[:, None]), classes)
    confidence = labelling.trust * confidence + (1 - labelling.trust) * counted
    dissent = _dissent(options.by_group(labelling.belief), answers, leading)
    likeliest = options.by_group(confidence).argmax(axis=1, keepdims=True)
    lapse = options.spread(_LAPSE * raised * dissent[likeliest])
    confidence = (1 - lapse) * confidence + lapse / classes
    if len(sheet.given) == 2 and not len(sheet.known):
        differ = options.spread((answers - leading)[:, None]) > 0
        confidence = np.where(differ, counted, confidence)
    return confidence


def evened_with_rivals(confidence: Floats, item: Ints, label: Ints) -> Floats:
    """(N,) the candidates' confidence, with no rival above its item's `label`, which is (I,).

    The label comes from the best fit, and the confidence allows for other fits too. Where they
    favour different classes, each is right about as often on real crowds, so they share equally.
    """
    shares = confidence > confidence[label][item]
    shares[label] = True
    mean = np.bincount(item, confidence * shares) / np.bincount(item, shares)
    return np.where(shares, mean[item], confidence)


def _dissent(belief: Floats, answers: Floats, leading: Floats) -> Floats:
    """(G,) on each group's items, the share of the (I,) `answers` that are not among the `leading`
    one's. Ten answers at the overall share are added. `belief` is I × G."""
    overall = 1 - leading.sum() / answers.sum()
    share: Floats = ((answers - leading) @ belief + 10 * overall) / (answers @ belief + 10)
    return share


def _confusions(sheet: Sheet, labelling: Labelling) -> Floats:
    """(M,) what to add to the scores, as some classes are taken for each other more than the rest.

    The model has one distribution of wrong answers for all classes. This is the log-ratio of the
    crowd's mistakes on each class to what that distribution expects; with two classes, it is 0.
    """
    options = sheet.options
    votes, wrong = options.by_group(sheet.votes), 1 - np.eye(len(options.sizes))
    mistakes = options.by_group(labelling.belief).T @ votes * wrong
    expected = wrong.copy()
    for axis in (0, 1) * 10:  # scale the columns and the rows to their totals, in turn
        expected *= (mistakes.sum(axis, keepdims=True) + 1e-3) / expected.sum(axis, keepdims=True)
    surprise = np.log((mistakes + _USUAL_MISTAKES) / (expected + _USUAL_MISTAKES))
    return options.spread(votes @ surprise.T)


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
