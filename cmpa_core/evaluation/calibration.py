"""Whether a confidence means what it says, and one that is corrected on the gold."""

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit

from cmpa_core.analysis.result import Analysis
from cmpa_core.core.memo import once
from cmpa_core.evaluation.labels import LUCK, marked
from cmpa_core.model.arrays import Flags, Floats

LEAST_GOLD = 50
"""With fewer gold labels, no confidence is calibrated."""
FOLDS = 10
_EDGES = np.array([*np.arange(10) / 10, 0.95, 0.99, 1])
_LEAST_IN_BAND = 20
_NEARLY = 1e-9
_BANDS = ["low", "high", "markables", "confidence", "accuracy"]


@once
def calibrated(analysis: Analysis) -> Floats:
    """For each row of `analysis.labels`, the chance that it equals the gold; NaN with little gold.

    A logistic regression predicts it from the model's confidence and the label's share of the
    annotations. A markable with gold gets the value from the folds that leave it out.
    """
    labels, right = analysis.labels, marked(analysis)["right"].to_numpy()
    if len(right) < LEAST_GOLD:
        return np.full(len(labels), np.nan)
    known = np.flatnonzero(labels["item"].isin(marked(analysis)["item"]))
    features = _features(analysis)
    chance: Floats = expit(features @ _regress(features[known], right))
    fold = np.random.default_rng(0).permutation(len(known)) % FOLDS
    for out in fold == np.arange(FOLDS)[:, None]:
        weights = _regress(features[known[~out]], right[~out])
        chance[known[out]] = expit(features[known[out]] @ weights)
    chance[labels["item"].isin(analysis.corpus.controls["item"])] = 1
    return chance


def _features(analysis: Analysis) -> Floats:
    """The regression's inputs.

    Log-odds grow with every judgment that agrees, though shared mistakes make each one worth less.
    Their inverse hyperbolic sine lets the curve flatten where they are extreme.
    """
    labels = analysis.labels
    votes = labels[["item", "label"]].merge(analysis.estimate.candidate_labels, how="left")[
        "annotations"
    ]
    share = (votes.to_numpy() + 1) / (labels["annotations"].to_numpy() + 2)
    odds = logit(labels["confidence"].to_numpy().clip(_NEARLY, 1 - _NEARLY))
    return np.column_stack([np.ones(len(labels)), odds, np.arcsinh(odds), logit(share)])


def _regress(features: Floats, right: Flags) -> Floats:
    """Fit the logistic regression.

    A standard normal prior, centred on leaving the confidence unchanged, keeps it stable when the
    gold shows few errors or none.
    """
    from scipy.optimize import minimize  # slow to import

    prior = np.array([0.0, 1.0, 0.0, 0.0])
    signed = features * np.where(right, 1, -1)[:, None]

    def loss(weights: Floats) -> tuple[float, Floats]:
        margin, away = signed @ weights, weights - prior
        return away @ away / 2 - log_expit(margin).sum(), away - expit(-margin) @ signed

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B").x)


def _claims(analysis: Analysis) -> dict[str, Floats]:
    """Each kind of confidence, on the markables that have gold."""
    rows = marked(analysis)
    claims = {kind: rows[kind].to_numpy() for kind in ("probability", "confidence") if len(rows)}
    if len(rows) >= LEAST_GOLD:
        claims["calibrated"] = calibrated(analysis)[analysis.labels["item"].isin(rows["item"])]
    return claims


def reliability(analysis: Analysis) -> pd.DataFrame:
    """For each `kind` of confidence and each band of it, from `low` to `high`: how many
    `markables`, their mean `confidence`, and their `accuracy`. Thin bands are joined."""
    right = marked(analysis)["right"].to_numpy()
    rows = [
        (kind, *band)
        for kind, claimed in _claims(analysis).items()
        for band in _bands(claimed, right, _wide_edges(claimed)).itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["kind", *_BANDS])


def calibration(analysis: Analysis) -> pd.DataFrame:
    """For each `kind` of confidence: its mean `confidence`, the `accuracy`, the expected
    calibration `error`, the most of it that luck explains (`noise`), and the `brier` score."""
    right, rows = marked(analysis)["right"].to_numpy(), []
    for kind, claimed in _claims(analysis).items():
        bands = _bands(claimed, right, _EDGES)
        count, said = bands["markables"].to_numpy(), bands["confidence"].to_numpy().clip(0, 1)
        error = np.abs(bands["accuracy"].to_numpy() - said) @ count / len(right)
        honest = np.random.default_rng(0).binomial(count, said, (2000, len(count)))
        noise = np.quantile(np.abs(honest - count * said).sum(axis=1), 1 - LUCK) / len(right)
        brier = np.mean((claimed - right) ** 2)
        rows.append((kind, claimed.mean(), right.mean(), error, noise, brier))
    return pd.DataFrame(rows, columns=["kind", "confidence", "accuracy", "error", "noise", "brier"])


def _wide_edges(claimed: Floats) -> Floats:
    """The edges that leave enough labels in every band for its accuracy to mean something."""
    edges, passed = [0.0], 0
    for edge in _EDGES[1:-1]:
        below = int((claimed < edge).sum())
        if min(below - passed, len(claimed) - below) >= _LEAST_IN_BAND:
            edges, passed = [*edges, edge], below
    return np.array([*edges, 1.0])


def _bands(claimed: Floats, right: Flags, edges: Floats) -> pd.DataFrame:
    band = np.searchsorted(edges[1:-1], claimed, side="right")
    groups = pd.DataFrame({"confidence": claimed, "accuracy": right}).groupby(band)
    bands = groups.mean().assign(markables=groups.size())
    return bands.assign(low=edges[bands.index], high=edges[bands.index + 1])[_BANDS]
