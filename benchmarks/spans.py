"""Spans against gold, and their cost at ten times the size: `python -m benchmarks.spans FOLDER`.

The folder holds `spans.csv`, `text.csv` and `gold.csv`.
"""

import resource
import sys
import time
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


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _cost(folder: Path, count: int) -> tuple[float, int]:
    """The CPU seconds of reading, fitting, flagging and agreement, and the peak memory so far."""
    spans, texts = (_copies(folder / name, count) for name in ("spans.csv", "text.csv"))
    began = time.process_time()
    analysis = cmpa.fit(cmpa.load(spans, texts=texts))
    _ = analysis.annotators, analysis.agreement.summary()
    return time.process_time() - began, _peak()


def main(folder: Path) -> None:
    cmpa.fit(cmpa.simulate(markables=10, annotators=4, label_type="span").corpus)  # imports
    idle = _peak()
    (seconds, peak), (more_seconds, higher) = _cost(folder, 1), _cost(folder, _TIMES)
    print(f"At {_TIMES} times: {more_seconds / seconds:.1f} times the CPU time ({seconds:.1f} s),")
    print(f"and {(higher - idle) / (peak - idle):.1f} times the added memory.")
    evaluation = cmpa.evaluate(cmpa.load(folder))
    assert isinstance(evaluation, SpanEvaluation)
    print(evaluation.span_scores.round(3).to_string(index=False))
    print(evaluation.span_confidence.query("model == 'community'").round(2).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
