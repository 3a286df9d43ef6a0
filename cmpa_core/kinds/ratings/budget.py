"""What further ratings gain: they narrow an item's value, rather than overturn a label."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.kinds.ratings.items import label_columns
from cmpa_core.model.arrays import Floats


def gains_of(fitted: Fitted, items: pd.DataFrame, most: int) -> Floats:
    """(most, I) how much each further rating shrinks the squared width of the value's interval."""
    columns = label_columns(fitted)
    width = np.zeros(len(fitted.corpus.markables))
    width[fitted.encoding.items] = columns["value_high"] - columns["value_low"]
    count = items["judgments"].to_numpy().clip(1)
    squared = width[items.index] ** 2 * count / (count + np.arange(most + 1)[:, None])
    return np.asarray(-np.diff(squared, axis=0))
