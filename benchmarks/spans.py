"""Spans against gold, and their cost at ten times the size: `python -m benchmarks.spans FOLDER...`.

Each folder holds `spans.csv`, `text.csv` and `gold.csv`.
"""

import sys
import time
import tracemalloc
from pathlib import Path

import pandas as pd

import cmpa_core as cmpa
from cmpa_core.kinds.spans.evaluation import SpanEvaluation

_TIMES = 10


def _copies(path: Path, count: int) -> pd.DataFrame:
    """The table so many times over, each time with other texts and other people."""
    table = pd.read_csv(path, dtype="str")
    ids = [name for name in ("item", "annotator") if name in table]
    return pd.concat(table.assign(**{it: table[it] + f"-{n}" for it in ids}) for n in range(count))


def _cost(folder: Path, count: int) -> tuple[float, int]:
    """The CPU seconds and peak bytes of reading, fitting, flagging and measuring agreement."""
    spans, texts = (_copies(folder / name, count) for name in ("spans.csv", "text.csv"))

    def work() -> object:
        analysis = cmpa.fit(cmpa.load(spans, texts=texts))
        return analysis.annotators, analysis.agreement.summary()

    began = time.process_time()
    work()
    seconds = time.process_time() - began
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak


def main(folder: Path) -> None:
    evaluation = cmpa.evaluate(cmpa.load(folder))
    assert isinstance(evaluation, SpanEvaluation)
    print(folder.name, evaluation.span_scores.round(3).to_string(index=False), sep="\n")
    print(evaluation.span_confidence.query("model == 'community'").round(2).to_string(index=False))
    (seconds, peak), (more_seconds, higher) = _cost(folder, 1), _cost(folder, _TIMES)
    print(f"At {_TIMES} times: {more_seconds / seconds:.1f} times the CPU time ({seconds:.1f} s),")
    print(f"and {higher / peak:.1f} times the memory ({peak / 2**20:.0f} MB).")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        main(Path(name))
