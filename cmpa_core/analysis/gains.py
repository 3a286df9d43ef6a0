"""How much further judgments lower the chance that an item's label is wrong.

A label with confidence c leads by the log-odds L. Taking the evidence of k more judgments as
normal, with the separation d = d₁ √k, the label that wins afterwards is wrong with the chance

    c Φ(−L/d − d/2) + (1 − c) Φ(L/d − d/2)

where d₁ comes from how often this crowd's answers are right.
"""

import numpy as np
from scipy.special import logit, ndtr, ndtri

from cmpa_core.model.arrays import Floats
from cmpa_core.model.data.decisions import Decisions

_ACCURACY_RANGE = (0.55, 0.95)  # a further answer is neither useless nor the last word
_SUREST = 1 - 1e-9


def separation_of(decisions: Decisions, confidence: Floats) -> float:
    """d₁, from how often an annotation names the right label rather than one given rival."""
    right = np.average(confidence, weights=decisions.annotations)
    rivals = max(len(decisions.candidates) / decisions.candidates.n_items - 1, 1)
    accuracy = right / (right + (1 - right) / rivals)
    return float(2 * ndtri(np.clip(accuracy, *_ACCURACY_RANGE)))


def fall_in_errors(confidence: Floats, separation: float, most: int) -> Floats:
    """(most, I) how much each further judgment lowers the chance of a wrong label.

    One judgment may be unable to overturn a label that three could. So each is credited with the
    best average of a run that starts with it, and never with more than the one before.
    """
    sure = confidence.clip(0.5, _SUREST)
    lead, d = logit(sure), separation * np.sqrt(np.arange(1, most + 1))[:, None]
    wrong = sure * ndtr(-lead / d - d / 2) + (1 - sure) * ndtr(lead / d - d / 2)
    # Under a half, the doubt is spread over several rivals, and there is more to mend.
    wrong = np.vstack([1 - sure, wrong]) * np.maximum(2 * (1 - confidence), 1)
    runs = [
        ((wrong[done] - wrong[done + 1 :]) / np.arange(1, most - done + 1)[:, None]).max(axis=0)
        for done in range(most)
    ]
    return np.minimum.accumulate(np.maximum(runs, 0))
