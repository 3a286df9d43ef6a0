"""How many planted spammers are flagged, and how many honest annotators; beside MACE."""

import io
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer
from scipy.stats import mannwhitneyu

from benchmarks.spam_teams import teams
from benchmarks.spam_trials import (
    BORROWED,
    DOCUMENTS,
    HONEST,
    Trial,
    honest_annotators,
    load_set,
    trials,
)
from cmpa_core import Analysis, fit
from cmpa_core.analysis.spam.rules import FEWEST_ANSWERS, ODDS_NEEDED
from cmpa_core.demo import simulate_demo

SETS = [DOCUMENTS, "product", "rte", "dog"]
WORKLOADS = [10, 20, 50, 100]
MAIN_KINDS = ["constant", "random", "nearest"]
_MAIN_WORKLOAD = 50
_FALSE_ALARMS = 0.01


def outcomes(trial: Trial, peer: Path | None = None, restarts: int = 1) -> pd.DataFrame:
    """One row for each account whose kind is known: whether each strictness flags it."""
    analysis = fit(trial.corpus)
    table = analysis.annotators.set_index("annotator")
    for strictness in ODDS_NEEDED:
        table[strictness] = analysis.annotators_at(strictness)["flag"].to_numpy() == "spammer"
    pairs = analysis.lookalikes
    planted = pairs["partner"] == pairs["annotator"] + "-copy"
    for name, chosen in (("paired", pairs[planted]), ("mispaired", pairs[~planted])):
        table[name] = table.index.isin([*chosen["annotator"], *chosen["partner"]])
    table["competence"] = competence(analysis, peer, restarts) if peer else np.nan
    return table.join(trial.kinds.rename("planted"), how="inner")


def team_flags(count: int, seed: int) -> pd.DataFrame:
    """How many members of `count` honest teams have each flag: a row for each size of team."""
    tables = [fit(team.corpus).annotators for team in teams(count, seed)]
    rows = pd.concat([table.assign(size=len(table)) for table in tables], ignore_index=True)
    return pd.crosstab(rows["size"], rows["flag"])


def intruder_flags(count: int, seed: int) -> pd.DataFrame:
    """The flags of one spammer added to each of `count` honest teams: a row for each kind."""
    rows = [
        (kind, fit(team.corpus).annotators.set_index("annotator").loc["intruder", "flag"])
        for kind in ("constant", "random")
        for team in teams(count, seed, kind)
    ]
    table = pd.DataFrame(rows, columns=["planted", "flag"])
    return pd.crosstab(table["planted"], table["flag"])


def competence(analysis: Analysis, python: Path, restarts: int) -> "pd.Series[float]":
    """MACE's, from the annotations that the fit used. Links are numbered within each markable."""
    rows = analysis.corpus.judgments.take(analysis.encoding.rows).query("mode == 'annotation'")
    label = rows["label"].astype("str")
    if analysis.corpus.anaphoric:
        number = rows["label"].cat.codes.groupby([rows["item"], label.str[:2]]).rank("dense")
        label = label.str[:2] + number.astype("str")
    table = pd.DataFrame({"task": rows["item"], "worker": rows["annotator"], "label": label})
    command = [str(python), "-I", str(Path(__file__).with_name("spam_peer.py")), str(restarts)]
    answer = subprocess.check_output(command, input=table.to_csv(index=False), text=True)
    return pd.read_csv(io.StringIO(answer), dtype={"worker": str}).set_index("worker")["competence"]


def beside_mace(rows: pd.DataFrame) -> pd.DataFrame:
    """On the trials that MACE ran. Its cut is set afterwards, to flag 1% of a set's honest."""
    rows = rows[rows["competence"].notna() & (rows["annotations"] >= FEWEST_ANSWERS)]
    rows = rows.assign(suspicion=np.where(rows["odds"] > 0, rows["odds"], -rows["accuracy"]))
    lines = {}
    for name, in_set in rows.groupby("set"):
        honest = in_set[in_set["planted"].isin([HONEST, BORROWED])]
        cut = honest["competence"].quantile(_FALSE_ALARMS)
        for answers, spam in in_set[in_set["planted"].isin(MAIN_KINDS)].groupby("answers"):
            lines[name, answers] = {
                "spammers": len(spam),
                "flagged": 100 * spam["normal"].mean(),
                "MACE flagged": 100 * (spam["competence"] < cut).mean(),
                "AUC": _auc(spam["suspicion"], honest["suspicion"]),
                "MACE AUC": _auc(honest["competence"], spam["competence"]),
            }
    return pd.DataFrame(lines).T


def _auc(higher: "pd.Series[float]", lower: "pd.Series[float]") -> float:
    return float(100 * mannwhitneyu(higher, lower).statistic / (len(higher) * len(lower)))


def _show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(1).to_string(na_rep='')}")


def _report(rows: pd.DataFrame) -> None:
    found = rows.assign(
        found=100.0 * rows["normal"].where(rows["planted"] != "colluding", rows["paired"])
    )
    _show(
        "Flagged at normal strictness, %; colluding accounts count when found as a pair",
        found[found["answers"] > 0].pivot_table("found", ["set", "answers"], "planted"),
    )
    honest = rows[rows["planted"].isin([HONEST, BORROWED]) | (rows["set"] == "demo")]
    counts = honest.groupby(["set", "planted"])
    _show(
        "Honest annotators flagged, or listed in a pair: counts",
        counts[[*ODDS_NEEDED, "mispaired"]].sum().assign(of=counts.size()),
    )
    main = rows[rows["planted"].isin(MAIN_KINDS)]
    _show(
        "Constant, random and nearest-antecedent spammers flagged, %",
        100 * main.groupby("answers")[list(ODDS_NEEDED)].mean(),
    )
    caught = rows[rows["normal"] & rows["planted"].isin(rows["kind"]) & (rows["answers"] >= 50)]
    named = caught.assign(right=100.0 * (caught["kind"] == caught["planted"]))
    _show(
        "Flags that name the planted kind, 50 answers or more, %",
        named.pivot_table("right", "set", "planted"),
    )
    if rows["competence"].notna().any():
        _show("The same three kinds against honest annotators, %", beside_mace(rows))


def main(
    data: Annotated[Path, typer.Option(exists=True, help="The real corpora.")] = Path(
        "../shared/data"
    ),
    sets: Annotated[list[str], typer.Option("--set", help="May be repeated.")] = SETS,
    answers: Annotated[list[int], typer.Option(min=2, help="May be repeated.")] = WORKLOADS,
    accounts: Annotated[
        int, typer.Option(min=1, help="Of each kind and set; 30% of it at other workloads than 50.")
    ] = 100,
    demos: Annotated[int, typer.Option(min=0, help="Simulated demo crowds.")] = 10,
    small_teams: Annotated[int, typer.Option(min=0, help="Simulated honest teams.")] = 160,
    seed: int = 0,
    peer_python: Annotated[Path | None, typer.Option(help="A Python with crowd-kit.")] = None,
    peer_trials: Annotated[int, typer.Option(help="For each set and workload.")] = 3,
    peer_restarts: int = 1,
) -> None:
    """Plant accounts into real corpora, fit, and count the flags."""
    peer = peer_python or (Path(sys.executable) if find_spec("crowdkit") else None)
    corpora = {name: load_set(data, name) for name in sets}
    tables = []
    for name, corpus in corpora.items():
        real = Trial(corpus, pd.Series(HONEST, honest_annotators(corpus), dtype="str"))
        tables.append(outcomes(real, peer, peer_restarts).assign(set=name, answers=0))
    for name, count in product(sets, answers):
        print(f"{name}, {count} answers", file=sys.stderr)
        each = accounts if count == _MAIN_WORKLOAD else -(-accounts * 3 // 10)
        for number, trial in enumerate(trials(corpora[name], count, each, seed)):
            rows = outcomes(trial, peer if number < peer_trials else None, peer_restarts)
            tables.append(rows.assign(set=name, answers=count))
    for number in range(demos):
        demo = simulate_demo(seed + number)
        kinds = demo.annotators[~demo.annotators["spammer"]].set_index("annotator")["community"]
        rows = outcomes(Trial(demo.corpus, kinds)).assign(set="demo", answers=0)
        tables.append(rows[rows["annotations"] >= FEWEST_ANSWERS])
    _report(pd.concat(tables, ignore_index=True))
    if small_teams:
        _show("Flags in honest teams, by size: counts", team_flags(small_teams, seed))
        _show("A spammer in half of them: counts", intruder_flags(-(-small_teams // 2), seed))


if __name__ == "__main__":
    typer.run(main)
