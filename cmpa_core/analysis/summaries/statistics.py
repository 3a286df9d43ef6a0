"""The tables of the Phrase Detectives corpus paper (Poesio et al. 2019), for any corpus."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.analysis.encoding import encode
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.memo import once
from cmpa_core.core.models import MODELS
from cmpa_core.kinds.anaphora.chains import chains_of
from cmpa_core.model.arrays import Ints, group_sum
from cmpa_core.model.data.decisions import Votes
from cmpa_core.review.curation import Curation

WHOLE = "Whole corpus"
_MOST_INTERPRETATIONS = 7
_HIGHEST_THRESHOLD = 30


@once
def contents(curation: Curation) -> pd.DataFrame:
    """Table 2, with the judgments: a row for each `part` (subset and genre), and one for the whole.

    Markables are those with a label, and `non_singletons` those in a chain of two or more. A column
    that the corpus cannot fill, such as `tokens` without texts, is absent.
    """
    corpus, encoding = curation.corpus, curation.analysis.encoding
    documents, votes = corpus.documents, _votes(curation.analysis)
    names = [
        " · ".join(filter(None, pair)) or "Other"
        for pair in zip(documents["subset"], documents["genre"], strict=True)
    ]
    of_document, parts = pd.factorize(pd.Index(names), sort=True)
    of_slot = of_document[_documents_of_slots(curation.analysis)]
    of_vote = of_slot[encoding.decisions.candidates.item[votes.candidate]]
    chain = chains_of(curation).chain
    shares_a_chain = (chain >= 0) & (np.bincount(chain + 1)[chain + 1] > 1)
    counted = {
        "documents": (of_document, (documents["document"] != "").to_numpy()),
        "tokens": (of_document, documents["tokens"].map(len).to_numpy()),
        "markables": (of_slot, np.ones(len(of_slot))),
        "non_singletons": (of_slot, shares_a_chain[encoding.items]),
        "annotations": (of_vote, ~votes.validation),
        "validations": (of_vote, votes.validation),
    }
    table = pd.DataFrame(
        {name: group_sum(*pair, len(parts)).astype(np.int64) for name, pair in counted.items()}
    )
    table = table.loc[
        :, table.any() | ((table.columns == "non_singletons") & corpus.kind.has_chains)
    ]
    whole = table.sum().to_frame().T.assign(part=WHOLE)
    rows = [table.assign(part=parts), whole] if len(parts) > 1 else [whole]
    return pd.concat(rows, ignore_index=True)[["part", *table.columns]]


@once
def interpretations(fitted: Fitted) -> pd.DataFrame:
    """Table 3: the markables by how many different labels their annotators gave."""
    decisions = fitted.encoding.decisions
    proposed = np.bincount(decisions.candidates.item[decisions.annotations > 0])
    names = [*map(str, range(1, _MOST_INTERPRETATIONS)), f"{_MOST_INTERPRETATIONS} or more"]
    return _spread(fitted, proposed - 1, names[: proposed.max()])


def readings(fitted: Fitted, threshold: float) -> pd.DataFrame:
    """Table 8: the markables by how many labels have a probability above the threshold."""
    return _spread(
        fitted, fitted.estimate.count_readings(threshold), ["None", "One", "Two", "More"]
    )


def validated(fitted: Fitted, threshold: int) -> pd.DataFrame:
    """Section 4.3: the markables by how many of their interpretations have a validation score
    (annotations + agreements − disagreements) above the threshold."""
    starts = fitted.encoding.decisions.candidates.bounds[:-1]
    proposed = fitted.encoding.decisions.annotations > 0
    kept = np.add.reduceat(proposed & (_scores(fitted) > threshold), starts, dtype=np.int64)
    return _spread(fitted, kept, ["None", "One", "Two", "More"])


def score_thresholds(fitted: Fitted) -> tuple[int, int]:
    """The lowest and highest thresholds worth trying on the validation score."""
    lowest = np.clip(_scores(fitted).min() - 1, -_HIGHEST_THRESHOLD, 0)
    return int(lowest), int(np.clip(_scores(fitted).max(), 1, _HIGHEST_THRESHOLD))


def share_of(spread: pd.DataFrame, *counts: str) -> float:
    """From one of the tables above, the share of the whole corpus with any of these counts."""
    whole = spread[spread["part"] == WHOLE]
    return float(whole["share"][whole["count"].isin(counts)].sum())


@once
def _votes(fitted: Fitted) -> Votes:
    """The fit's votes, with the validations even if it used none. They add no candidate."""
    settings = fitted.settings
    if fitted.corpus.kind.by_option or (settings.validations and MODELS[settings.model].abilities):
        return fitted.encoding.decisions.votes
    return encode(fitted.corpus, replace(settings, model="mpa", validations=True)).decisions.votes


@once
def _scores(fitted: Fitted) -> Ints:
    votes, size = _votes(fitted), len(fitted.encoding.decisions.candidates)
    points = np.where(votes.validation & ~votes.agree, -1.0, 1.0)
    return group_sum(votes.candidate, points, size).astype(np.int64)


@once
def _documents_of_slots(fitted: Fitted) -> Ints:
    names = pd.Index(fitted.corpus.documents["document"])
    rows: Ints = names.get_indexer(pd.Index(fitted.corpus.markables["document"]))
    return rows[fitted.encoding.items]


def _spread(fitted: Fitted, place: Ints, names: list[str]) -> pd.DataFrame:
    """How markables are spread over counts: `part`, `count`, `markables` and `share`.

    There are rows for the whole corpus, and for each subset if there are several. `place` is each
    slot's index into `names`; larger values go to the last name.
    """
    of_document, subsets = pd.factorize(fitted.corpus.documents["subset"], sort=True)
    cell = of_document[_documents_of_slots(fitted)] * len(names) + np.minimum(place, len(names) - 1)
    counts = np.bincount(cell, minlength=len(subsets) * len(names)).reshape(-1, len(names))
    parts = [(name or "Other", row) for name, row in zip(subsets, counts, strict=True) if row.any()]
    return pd.concat(
        [
            pd.DataFrame({"part": part, "count": names, "markables": row, "share": row / row.sum()})
            for part, row in [(WHOLE, counts.sum(axis=0)), *(parts if len(parts) > 1 else [])]
        ],
        ignore_index=True,
    )
