"""A short tour of any corpus: one spammer, one community and one ambiguous markable."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis import wording
from cmpa_core.analysis.annotators import suspects
from cmpa_core.analysis.estimate import DEFAULT_SUPPORT
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.kinds.anaphora.weak_links import within_one_chain
from cmpa_core.variants import scale_variant

_FEWEST_MEMBERS = 3


class Stop(NamedTuple):
    """A view to open, as a page and its query, and why it is worth the visit. All plain text."""

    title: str
    story: str
    page: str
    query: dict[str, str]


def tour_of(fitted: Fitted, roster: pd.DataFrame, legend: pd.DataFrame) -> list[Stop]:
    """The stops of the tour. A stop is omitted if the corpus has no example, such as no spammer."""
    stops = [_spammer(roster), _community(roster, legend), ambiguous_stop(fitted)]
    return [stop for stop in stops if stop]


def _spammer(roster: pd.DataFrame) -> Stop | None:
    for _, row in suspects(roster).head(1).iterrows():
        title = "A likely spammer" if row["flag"] == "spammer" else "Someone to watch"
        story = f"{row['short']} {row['reason']}."
        return Stop(title, story, "annotators", {"annotator": row["annotator"]})
    return None


def _community(roster: pd.DataFrame, legend: pd.DataFrame) -> Stop | None:
    """The stop for the weakest community that is firm and not tiny, since the best is less
    interesting."""
    if legend.empty:
        return None
    accuracy = roster.groupby("community")["accuracy"].mean()
    table = legend.assign(accuracy=legend["community"].map(accuracy))
    table = table.assign(tiny=table["members"] < _FEWEST_MEMBERS)
    row = table.sort_values(["tiny", "firm", "accuracy"], ascending=[True, False, True]).iloc[0]
    story = (
        f"“{row['name']}”: {wording.counted(row['members'], 'annotator')} with similar abilities."
    )
    if pd.notna(row["accuracy"]):
        story += f" The average one is right about {row['accuracy']:.0%} of the time."
    return Stop("A community", story, "communities", {"community": str(row["community"])})


@once
@scale_variant("kinds.ratings.wording")
def ambiguous_stop(fitted: Fitted) -> Stop | None:
    """The markable whose second reading is likeliest or has most support, unless both lead into
    one chain. A contested one comes first."""
    if fitted.corpus.kind.by_option:
        return _contested_option(fitted)
    by = fitted.corpus.kind.ambiguous_by
    rival = fitted.estimate.candidate_labels[by].to_numpy() * (
        fitted.encoding.decisions.annotations > 0
    )
    rival[fitted.estimate.winners.candidate] = 0
    second = np.maximum.reduceat(rival, fitted.encoding.decisions.candidates.bounds[:-1])
    second[within_one_chain(fitted.estimate, 0.5)] = 0
    if by == "support":
        second += fitted.estimate.contested()
    if not second.any():
        return None
    corpus, item = fitted.corpus, int(fitted.encoding.items[second.argmax()])
    (said,) = wording.markable_words(corpus, [item], 50)
    readings = fitted.estimate.readings_of(item).head(2)
    rivals = "; or ".join(
        f"{wording.clipped(description, 70)}, support {wording.chance(support)}"
        for description, support in readings[["description", "support"]].to_numpy()
    )
    query = {name: str(corpus.markables[name].iloc[item]) for name in ("document", "markable")}
    what = "An ambiguous" if by == "probability" else "A doubtful"
    return Stop(f"{what} {wording.noun(corpus)}", f"“{said}”: {rivals}.", "ambiguity", query)


def _contested_option(fitted: Fitted) -> Stop | None:
    for row in fitted.estimate.contested_table(DEFAULT_SUPPORT).head(1).to_dict("records"):
        (said,) = wording.markable_words(fitted.corpus, [row["item"]], 50)
        story = f"“{said}”: {row['support']:.0%} of careful annotators tick “{row['answer']}”."
        query = {name: str(row[name]) for name in ("document", "markable")}
        return Stop("A contested item", story, "ambiguity", query)
    return None
