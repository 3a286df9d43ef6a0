"""Progress of the review: verdicts counted as in the corpus paper's Table 9."""

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import document_titles
from cmpa_core.core.memo import once
from cmpa_core.review.curation import Curation
from cmpa_core.review.verdicts import VERDICT_NAMES


@once
def _disagreements(fitted: Fitted) -> pd.DataFrame:
    decisions = fitted.encoding.decisions
    disputed = np.bincount(decisions.candidates.item[decisions.annotations > 0]) > 1
    by_document = pd.Series(disputed).groupby(fitted.estimate.labels["document"])
    return pd.DataFrame({"markables": by_document.size(), "disagreement": by_document.sum()})


def verdict_counts(curation: Curation) -> pd.DataFrame:
    """Counts for all documents, and for each that has a verdict.

    They are of `markables`, those with `disagreement`, those `reviewed`, and of these the
    `ambiguous`, `problem` and `other`. Each also comes as a `_share` of the markables.
    """
    kinds = curation.decided["kind"]
    marks = {kind: kinds == kind for kind in ("ambiguous", "problem")}
    ruled = pd.DataFrame({"reviewed": kinds != "", **marks, "other": ~kinds.isin(marks)})
    counts = _disagreements(curation.analysis).join(
        ruled.groupby(curation.decided["document"]).sum(), how="outer"
    )
    counts = counts.fillna(0).astype("int64").rename(index=document_titles(curation.corpus))
    total = counts.sum().to_frame("All").T
    table = pd.concat([total, counts[counts["reviewed"] > 0]]) if len(counts) > 1 else total
    shares = table.drop(columns="markables").div(table["markables"], axis=0).add_suffix("_share")
    return pd.concat([table, shares], axis=1).rename_axis("title").reset_index()


def verdict_list(verdicts: pd.DataFrame) -> pd.DataFrame:
    """`decided` or `orphans`, the newest first, with the first `label` and all `labels` as text."""
    return verdicts.assign(
        verdict=verdicts["kind"].map(VERDICT_NAMES),
        label=[next(iter(labels), "") for labels in verdicts["labels"]],
        labels=[" | ".join(labels) for labels in verdicts["labels"]],
        time=pd.to_datetime(verdicts["time"], format="ISO8601"),
    ).iloc[::-1]
