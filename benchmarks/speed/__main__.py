"""Runs the trials, and prints a Markdown table. docs/reference/measurements.md has the method."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.timing import Cost
from benchmarks.speed.trials import GB, TRIALS, Bench, Result


def _ratio(ratio: float, faster: bool) -> str:
    return f"{1 / ratio:.3g}× faster" if faster else f"{ratio:.2f}× its time"


def _time(cost: Cost) -> str:
    return f"{cost.seconds:.3g} s" + (f" (CPU {cost.processor:.3g} s)" if cost.processor else "")


def _row(result: Result) -> list[str]:
    ours, faster = result.ours, result.most < 1
    ratio = ours.seconds / result.theirs.seconds
    met = ratio <= result.most and not (result.memory and ours.peak >= result.memory)
    target = f"{1 / result.most if faster else result.most:g}×"
    return [
        result.what,
        _time(ours),
        f"{ours.peak / GB:.2f} GB" if ours.peak else "",
        f"{result.beside}: {_time(result.theirs)}",
        _ratio(ratio, faster),
        target + (f", {result.memory // GB} GB" if result.memory else ""),
        "met" if met else "**missed**",
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=TRIALS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer-python", type=Path, default=sys.executable, help="has crowd-kit")
    parser.add_argument("--crowd", type=Path, help="the folder of public sets, with SP and web")
    parser.add_argument("--masxml", type=Path, help="MAS-XML files to copy; default: simulated")
    parser.add_argument("--scratch", type=Path, help="keeps the 3 GB of corpora for another run")
    given = parser.parse_args()
    # Both sides run from bytecode, as installed programs do. Compiling pandas takes seconds.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| What | Ours | Peak | Beside | Ratio | Target | |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = given.scratch or Path(temporary)
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(scratch, given.repeats, given.peer_python, given.crowd, given.masxml)
        for name in given.only:
            for result in TRIALS[name](bench):
                print(f"| {' | '.join(_row(result))} |", flush=True)


main()
