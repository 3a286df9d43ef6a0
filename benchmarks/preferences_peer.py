"""Scores by crowd-kit and Evalica: comparisons as CSV in, scores and CPU seconds as JSON out.

This is run as a script by another Python, and so imports nothing of this project.
"""

import json
import sys
import time
from importlib import import_module

import pandas as pd


def main() -> None:
    evalica, kit = import_module("evalica"), import_module("crowdkit.aggregation")
    sides = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    results = []
    for _, rows in pd.read_csv(sys.stdin, dtype=object).groupby("trial", sort=False):
        decided = rows[rows["winner"] != "tie"]  # crowd-kit takes no ties
        decided = decided.assign(
            label=decided["left"].where(decided["winner"] == "left", decided["right"])
        )
        given = (rows["left"], rows["right"], [sides[each] for each in rows["winner"]])
        methods = {
            "Evalica, Bradley-Terry": (lambda it: evalica.bradley_terry(*it).scores, given),
            "crowd-kit, Bradley-Terry": (kit.BradleyTerry(n_iter=100).fit_predict, decided),
            "crowd-kit, NoisyBradleyTerry": (kit.NoisyBradleyTerry().fit_predict, decided),
        }
        if rows["draw"].iloc[0] != "0":  # it takes seconds
            del methods["crowd-kit, NoisyBradleyTerry"]
        found = {}
        for name, (method, data) in methods.items():
            start = time.process_time()
            found[name] = method(data).to_dict(), time.process_time() - start
        results.append(found)
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
