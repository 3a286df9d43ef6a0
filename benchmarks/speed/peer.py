"""crowd-kit's side: `python peer.py DawidSkene|MACE CSV [OUT]`. It prints the fit's seconds.

This imports nothing of ours, so that it runs in an environment of its own.
"""

import sys
from time import perf_counter

import pandas as pd
from crowdkit.aggregation import MACE, DawidSkene

if __name__ == "__main__":
    method, source, *out = sys.argv[1:]
    table = pd.read_csv(source).rename(columns={"item": "task", "annotator": "worker"})
    if (table.dtypes == "object").any() and method == "DawidSkene":
        sys.exit(
            "Install pandas 3 beside crowd-kit. With text as Python objects, it is much slower."
        )
    model = MACE() if method == "MACE" else DawidSkene(n_iter=100)
    start = perf_counter()
    labels = model.fit_predict(table)
    print(perf_counter() - start)
    for path in out:
        labels.to_csv(path)
