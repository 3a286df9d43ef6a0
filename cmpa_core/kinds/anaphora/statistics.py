"""The contents of a corpus of anaphora, with its chains."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.summaries import statistics
from cmpa_core.kinds.anaphora.chains import chains_of
from cmpa_core.review.curation import Curation

CONTENTS_NOTE = "A non-singleton shares its chain with another mention."


def contents(curation: Curation) -> pd.DataFrame:
    """The shared table of contents, with the `non_singletons` after people's verdicts."""
    chain = chains_of(curation).chain
    shares_a_chain = (chain >= 0) & (np.bincount(chain + 1)[chain + 1] > 1)
    return statistics.contents(curation.analysis, non_singletons=shares_a_chain)
