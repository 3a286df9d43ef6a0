"""How often each simulated cause of disagreement is named rightly."""

from dataclasses import replace

import numpy as np
import pandas as pd
import typer

from cmpa_core import Corpus, fit, load
from cmpa_core.analysis.causes.sorting import CAUSES

MISREADERS = [f"w{each}" for each in range(20, 26)]
_PEOPLE, _SPAMMERS, _ANSWERS = 30, 3, 10
_ORDINARY = ["DN", "DO(m0)", "NR", "PR"]


def crowd_with(
    cause: str, seed: int, *, accuracy: float = 0.92, items: int = 500
) -> tuple[Corpus, list[str]]:
    """Simulated anaphora, and the ids of the markables on which one cause was planted.

    Thirty people give ten answers a markable. Three answer at random, and the rest slip at random.
    The cause is planted on a fifth of the markables, apart from slips, which are everywhere.
    """
    rng = np.random.default_rng(seed)
    ids = np.array([f"m{each}" for each in range(items)])
    truth = rng.choice(_ORDINARY, items, p=[0.4, 0.3, 0.15, 0.15])
    truth[:2] = "DN", "DO(m0)"
    truth[2:102], planted = "DO(m0)" if cause == "same_entity" else "DN", np.zeros(items, bool)
    planted[2:102] = True
    who = rng.random((items, _PEOPLE)).argsort(axis=1)[:, :_ANSWERS]
    toss = rng.random(who.shape)
    other, takes_other = {
        "same_entity": ("DO(m1)", toss < 0.4),
        "interface": ("DO(m0)", toss < 0.4),
        "misread_rule": ("PR", (who >= 20) & (who < 26) & (toss < 0.8)),
        "point_of_view": ("NR", who % 2 == 0),
        "open": ("NR", toss < 0.5),
        "too_few": ("NR", np.arange(_ANSWERS) == 0),
    }.get(cause, ("", toss < 0))
    if cause == "misread_rule":  # a rule is about a class, and not about particular markables
        planted = truth == "DN"
    label = np.where(planted[:, None] & takes_other, other, truth[:, None])
    slips = (rng.random(who.shape) > accuracy) | (who >= _PEOPLE - _SPAMMERS)
    label = np.where(slips, rng.choice(_ORDINARY, who.shape), label)
    asked = ~(planted[:, None] & (np.arange(_ANSWERS) >= 2) & (cause == "too_few"))
    names = np.char.add("w", who.astype(str))
    rows = {"markable": ids.repeat(_ANSWERS), "annotator": names.ravel(), "label": label.ravel()}
    corpus = load(pd.DataFrame(rows)[asked.ravel()])
    if cause == "interface":  # each who was held up says so one time in three
        slot, seat = np.nonzero(planted[:, None] & takes_other & (rng.random(who.shape) < 1 / 3))
        reports = pd.DataFrame({"document": "", "markable": ids[slot]})
        reports = reports.assign(item=corpus.find_items(reports), annotator=names[slot, seat])
        corpus = replace(corpus, comments=reports.assign(kind="not_selectable", text=""))
    shown = planted & (takes_other & asked & ~slips).any(axis=1)
    return corpus, list(ids if cause == "slip" else ids[shown])


def named(cause: str, seed: int, accuracy: float = 0.92) -> "pd.Series[str]":
    """The causes given to the disputed markables on which this one was planted."""
    corpus, planted = crowd_with(cause, seed, accuracy=accuracy)
    causes = fit(corpus).causes
    return causes["cause"][causes["markable"].isin(planted)]


def main(seeds: int = 5) -> None:
    """Print, for each planted cause, the per cent of its markables that were given each."""
    for accuracy in (0.92, 0.8):
        rows = {
            cause: pd.concat(named(cause, seed, accuracy) for seed in range(seeds))
            for cause in CAUSES
        }
        table = pd.DataFrame({name: row.value_counts(normalize=True) for name, row in rows.items()})
        table = 100 * table.reindex(list(CAUSES)).fillna(0).T
        print(f"\nAnswers that are no slip: {accuracy:.0%}\n{table.round().to_string()}")


if __name__ == "__main__":
    typer.run(main)
