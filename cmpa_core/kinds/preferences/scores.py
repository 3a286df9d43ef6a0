"""Machines beside people: pair by pair, and by the order that their verdicts give."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.scoring import Scoring
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.preferences.fit import PreferenceEstimate
from cmpa_core.kinds.preferences.model.bradley_terry import fit_strengths
from cmpa_core.kinds.preferences.model.comparisons import Comparisons
from cmpa_core.kinds.preferences.ranking import comparisons_of, rank_agreement

_SPLITS = 3
_COLUMNS = ("kendall_tau", "people_tau")


class PreferenceScoring(Scoring):
    """A `Scoring` that also asks whether a machine ranks the things as the people do."""

    def beside_crowd(self, estimate: Estimate, rows: pd.DataFrame) -> pd.DataFrame:
        table = machine_orders(PreferenceEstimate.of(estimate))
        taus = {name: rows["machine"].map(table[name]).astype(np.float64) for name in _COLUMNS}
        return super().beside_crowd(estimate, rows).assign(**taus)

    def machine_columns(self, rows: pd.DataFrame) -> dict[str, pd.Series]:
        return {name: rows.groupby("machine")[name].first() for name in _COLUMNS}

    def machine_remarks(self, corpus: Corpus, machine: Mapping[Any, Any]) -> list[str]:
        return [order_in_words(machine)]

    def further_verdicts(self, crowd: Callable[[], Estimate]) -> list[str]:
        orders = machine_orders(PreferenceEstimate.of(crowd())).to_dict("index")
        return [f"{name}: {order_in_words(row)}" for name, row in orders.items()]


SCORING = PreferenceScoring


@once
def machine_orders(estimate: PreferenceEstimate) -> pd.DataFrame:
    """By machine, the `kendall_tau` of its order with the people's. `people_tau` is the yardstick:
    the mean tau between the orders of two random halves of the people."""
    taus, people = {}, _order(estimate.names, estimate.data, estimate.strengths.score)
    for machine, rows in estimate.corpus.machines.groupby("machine"):
        nobody = np.zeros(len(rows), np.int64)
        data, names = comparisons_of(
            rows,
            item=np.arange(len(rows)),
            labels=pd.Index(rows["label"]),
            rater=nobody,
            swapped=nobody > 0,
        )
        taus[machine] = rank_agreement(
            people, _order(names, data, fit_strengths(data, plain=True).score)
        )
    table = pd.DataFrame({"kendall_tau": pd.Series(taus, dtype=np.float64)})
    return table.assign(people_tau=_between_halves(estimate) if taus else np.nan)


def order_in_words(machine: Mapping[Any, Any]) -> str:
    """Whether a machine ranks as the people do, from its row of `machine_orders`."""
    tau, yardstick = (machine[name] for name in _COLUMNS)
    if pd.isna(tau):
        return "Its verdicts give no order that can be compared with the people's."
    measured = f"Kendall's tau between its order and theirs is {tau:z.2f}"
    if pd.isna(yardstick) or yardstick <= 0:
        return f"{measured}. The people's own order is too unsure to say whether that is close."
    verdict = "ranks" if round(tau, 2) >= round(yardstick, 2) else "does not rank"
    return (
        f"It {verdict} the things as the people do: {measured}, and two halves of the people "
        f"reach {yardstick:z.2f} with each other."
    )


def _order(names: pd.Index, data: Comparisons, score: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"name": names, "score": score, "group": data.groups})


def _between_halves(estimate: PreferenceEstimate) -> float:
    data, rng, taus = estimate.data, np.random.default_rng(0), []
    for _ in range(_SPLITS if data.n_raters > 1 else 0):
        # Raters are paired off by workload, so that the halves are of a size.
        place = np.argsort(np.argsort(-data.by_rater(), kind="stable"))
        half = ((place + rng.integers(2, size=data.n_raters)[place // 2]) % 2 == 0)[data.rater]
        halves = (data.where(half), data.where(~half))
        taus.append(
            rank_agreement(*(_order(estimate.names, it, fit_strengths(it).score) for it in halves))
        )
    return float(pd.Series(taus, dtype=np.float64).mean())
