"""Whether a confidence means what it says, and one that is corrected on the gold."""

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit

from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.wording import counted
from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.evaluation.gold import LUCK, marked, named, percent, rows_of
from cmpa_core.model.arrays import Flags, Floats

LEAST_GOLD = 50
"""With fewer gold labels, no confidence is calibrated."""
FOLDS = 10
_EDGES = np.array([*np.arange(10) / 10, 0.95, 0.99, 1])
_LEAST_IN_BAND = 20
_NEARLY = 1e-9
_TELLING = 0.2  # a band is named if it accounts for this share of the calibration error
_BANDS = ["low", "high", "markables", "confidence", "accuracy"]


@once
def calibrated(analysis: Analysis) -> Floats:
    """For each row of `analysis.labels`, the chance that it equals the gold; NaN with little gold.

    A logistic regression predicts it from the model's confidence and the label's share of the
    annotations. An item with gold gets the value from the folds that leave it out.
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
    candidates = analysis.estimate.candidate_labels
    votes = labels[["item", "label"]].merge(candidates, how="left")["annotations"]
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
    """Each kind of confidence, on the items that have gold."""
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


def confidence_finding(errors: pd.DataFrame, bands: pd.DataFrame, model: str) -> Finding:
    """How far a model's confidence is off, from the tables of `calibration` and `reliability`."""
    own = rows_of(errors, model).query("kind == 'confidence'").to_dict("records")[0]
    overall = f"The confidence of {named(model)} is off by {_points(own['error'])} on average"
    if own["error"] <= own["noise"]:
        return Finding("confidence_holds", f"{overall}, which with this much gold could be luck.")
    bands = rows_of(bands, model).query("kind == 'confidence'")
    gaps = (bands["confidence"] - bands["accuracy"]).abs() * bands["markables"]
    if gaps.max() < _TELLING * own["error"] * bands["markables"].sum():
        return Finding("confidence_off", f"{overall}.")
    worst = bands.iloc[int(gaps.argmax())]
    how = "sure" if worst["confidence"] > worst["accuracy"] else "unsure"
    return Finding(
        "too_sure" if how == "sure" else "too_unsure",
        f"{overall}. It is too {how} of {counted(worst['markables'], 'label')}: it says "
        f"{percent(worst['confidence'])}, and {percent(worst['accuracy'])} are right.",
    )


def correction_finding(errors: pd.DataFrame, model: str) -> Finding:
    """Whether calibrating on the gold helps, from the table of `calibration`."""
    kinds = rows_of(errors, model).set_index("kind").to_dict("index")
    if "calibrated" not in kinds:
        text = f"With {LEAST_GOLD} gold labels or more, the confidence can be calibrated on them."
        return Finding("too_little_gold_to_calibrate", text)
    own, corrected = kinds["confidence"], kinds["calibrated"]
    text = (
        f"Calibrated on your gold, it is off by {_points(corrected['error'])}, measured on gold "
        "that the calibration did not see."
    )
    if own["error"] > max(own["noise"], corrected["error"]) and corrected["brier"] < own["brier"]:
        return Finding("calibration_helps", text, remedy="Prefer the calibrated figure.")
    return Finding("calibration_no_gain", f"{text} That is no clear gain.")


def _points(share: float) -> str:
    return f"{100 * share:.1f} points"
