"""How long annotators take. Speed supports a flag and never raises one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import Encoded
from cmpa_core.analysis.spam import rules
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Speed:
    """Each annotator's median `seconds` for an annotation, and the median of those medians."""

    seconds: Floats
    typical: float
    fast: Flags

    def remark(self, annotator: int, unit: str = "an answer") -> str:
        """What a flag's reason adds about someone who is fast; empty for anyone else."""
        if not self.fast[annotator]:
            return ""
        return f"; took {self.seconds[annotator]:.3g} s {unit}, where {self.typical:.3g} s is usual"


def answer_seconds(fit: Encoded) -> Floats:
    """How long each annotation took, in the order of the encoding."""
    rows = fit.encoding.rows[~fit.encoding.decisions.votes.validation]
    return fit.corpus.judgments["seconds"].to_numpy()[rows].astype(np.float64)


@once
def speed_of(fit: Encoded) -> Speed:
    votes = fit.encoding.decisions.votes
    if fit.corpus.judgments["seconds"].isna().all():
        nobody = np.zeros(votes.n_annotators, bool)
        return Speed(np.full(len(nobody), np.nan), np.nan, nobody)
    annotator = votes.annotator[~votes.validation]
    owner = pd.Categorical.from_codes(annotator, pd.RangeIndex(votes.n_annotators))
    timed = pd.Series(answer_seconds(fit)).groupby(pd.Series(owner), observed=False)
    seconds, enough = (
        timed.median().to_numpy(),
        timed.count().to_numpy() >= rules.FEWEST_ANSWERS,
    )
    typical = float(np.median(seconds[enough])) if enough.any() else np.nan
    return Speed(seconds.astype(np.float64), typical, enough & (seconds < rules.FAST * typical))
