"""Timing child processes. The parent stays small, since a child's peak memory starts from it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter
from typing import NamedTuple

Words = Sequence[str | os.PathLike[str]]


class Cost(NamedTuple):
    """Seconds on the clock, the process's peak memory in bytes, and, for a whole process, its
    seconds of processor time. Where those are well under the clock's, the machine was busy."""

    seconds: float
    peak: int = 0
    processor: float = 0


def run(command: Words) -> tuple[Cost, str]:
    """What a whole process costs, and what it printed."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = perf_counter()
        child = subprocess.Popen(command, stdout=out, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = perf_counter() - start, status
        if status:
            errors.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-2000:]}")
        out.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Cost(seconds, peak, usage.ru_utime + usage.ru_stime), out.read()


def whole(*command: str | os.PathLike[str]) -> Callable[[], Cost]:
    return lambda: run(command)[0]


def inner(*command: str | os.PathLike[str]) -> Callable[[], Cost]:
    """For a process that times a part of itself, and prints the seconds last."""

    def measure() -> Cost:
        cost, printed = run(command)
        return Cost(json.loads(printed.splitlines()[-1]), cost.peak)

    return measure


def medians(repeats: int, *measures: Callable[[], Cost]) -> list[Cost]:
    """Each measure's median time and highest peak. They take turns, so drift touches all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [
        Cost(
            median(cost.seconds for cost in costs),
            max(cost.peak for cost in costs),
            median(cost.processor for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]
