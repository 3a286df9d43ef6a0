"""Each comparison: what is run beside what, and the ratio and memory that it must stay within."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.timing import Cost, inner, medians, run, whole

GB = 10**9
_XML_FILES = 540
_PROBE = (sys.executable, "-m", "benchmarks.speed.probes")
_PEER = Path(__file__).with_name("peer.py")
_WRITE_LABELS = (
    "import sys, cmpa_core as cmpa; labels = cmpa.fit(cmpa.load(sys.argv[1])).labels;"
    "labels[['markable', 'label']].to_csv(sys.argv[2], index=False)"
)


class Result(NamedTuple):
    """The target is met if our time is at most `most` times theirs, and within `memory`."""

    what: str
    beside: str
    ours: Cost
    theirs: Cost
    most: float
    memory: int | None = None


@dataclass(frozen=True)
class Bench:
    """`scratch` keeps the simulated corpora between trials, and between runs if it is reused."""

    scratch: Path
    repeats: int
    peer_python: Path
    crowd: Path | None
    masxml: Path | None

    def corpus(self, name: str) -> Path:
        path = self.scratch / (name if name == "documents" else f"{name}.csv")
        if not path.exists():
            draft = self.scratch / "unfinished"
            run([sys.executable, "-m", "benchmarks.speed.corpora", name, draft])
            draft.rename(path)
        return path

    def fitting(self, name: str, *flags: str) -> Callable[[], Cost]:
        out = self.scratch / "results"
        path = self.corpus(name)
        return whole(sys.executable, "-m", "cmpa_core", "fit", path, *flags, "--out", out)


def classification(bench: Bench) -> Iterator[Result]:
    yield from _beside_dawid_skene(bench, "classification", "Skill in groups")
    yield from _beside_dawid_skene(bench, "ungrouped", "Skill without groups")


def _beside_dawid_skene(bench: Bench, name: str, title: str) -> Iterator[Result]:
    path, peer_fits = bench.corpus(name), []

    def peer() -> Cost:
        cost, printed = run([bench.peer_python, _PEER, "DawidSkene", path, bench.scratch / "peer"])
        peer_fits.append(Cost(float(printed), cost.peak))
        return cost

    labels_only = whole(sys.executable, "-c", _WRITE_LABELS, path, bench.scratch / "labels")
    measures = inner(*_PROBE, "fit", path), bench.fitting(name), labels_only, peer
    fit, command, script, peer_process = medians(bench.repeats, *measures)
    (peer_fit,) = medians(bench.repeats, peer_fits.pop)
    yield Result(f"{title}: the labels of a loaded corpus", "Dawid-Skene", fit, peer_fit, 1 / 5)
    yield Result(f"{title}: `cmpa fit`", "Dawid-Skene", command, peer_process, 1 / 2.5)
    yield Result(
        f"{title}: a script that writes labels", "Dawid-Skene", script, peer_process, 1 / 3
    )


def mace(bench: Bench) -> Iterator[Result]:
    if not bench.crowd:
        raise SystemExit("The trial `mace` needs --crowd.")
    for name in ("SP", "web"):
        path = bench.crowd / name / "labels.csv"
        (ours,) = medians(bench.repeats, inner(*_PROBE, "fit", path))
        theirs = inner(bench.peer_python, _PEER, "MACE", path)()
        yield Result(f"`{name}`, the fit", "MACE, run once", ours, theirs, 1 / 20)


def sweep(bench: Bench) -> Iterator[Result]:
    measures = (inner(*_PROBE, name, bench.corpus("anaphora")) for name in ("sweep", "products"))
    ours, theirs = medians(bench.repeats, *measures)
    yield Result("A sweep of the published model", "two SciPy products", ours, theirs, 1.3)


def anaphora(bench: Bench) -> Iterator[Result]:
    read = "import sys, pandas; pandas.read_csv(sys.argv[1])"
    reading = whole(sys.executable, "-c", read, bench.corpus("anaphora"))
    ours, theirs = medians(bench.repeats, bench.fitting("anaphora"), reading)
    yield Result("`cmpa fit`, the paper's size", "`pandas.read_csv`", ours, theirs, 8, GB)


def tenfold(bench: Bench) -> Iterator[Result]:
    ours, theirs = medians(bench.repeats, bench.fitting("tenfold"), bench.fitting("anaphora"))
    yield Result("`cmpa fit`, ten times that", "the paper's size", ours, theirs, 12, 8 * GB)


def annotators(bench: Bench) -> Iterator[Result]:
    measures = bench.fitting("50000-annotators"), bench.fitting("5000-annotators")
    many, few = medians(bench.repeats, *measures)
    yield Result("`cmpa fit`, 50,000 annotators with two answers each", "5,000", many, few, 12)


def classes(bench: Bench) -> Iterator[Result]:
    many, few = medians(bench.repeats, bench.fitting("400-classes"), bench.fitting("40-classes"))
    yield Result("`cmpa fit`, 400 classes in 50,000 judgments", "40 classes", many, few, 4)


def ticks(bench: Bench) -> Iterator[Result]:
    sets, plain = bench.corpus("ticks"), bench.corpus("ticks-plain")
    fits = inner(*_PROBE, "fit_ticks", sets), inner(*_PROBE, "fit", plain)
    ours, theirs = medians(bench.repeats, *fits)
    yield Result("Ticks, the fit", "as many classes", ours, theirs, 3)
    commands = bench.fitting("ticks", "--label-type", "multi"), bench.fitting("ticks-plain")
    ours, theirs = medians(bench.repeats, *commands)
    yield Result("Ticks, `cmpa fit`", "as many classes", ours, theirs, 3)


def xml(bench: Bench) -> Iterator[Result]:
    originals = sorted((bench.masxml or bench.corpus("documents")).glob("*.xml"))
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        for number, original in zip(range(_XML_FILES), cycle(originals)):
            shutil.copy(original, Path(folder, f"{number}-{original.name}"))
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        measures = (inner(*_PROBE, name, folder) for name in ("load", "parse"))
        ours, theirs = medians(bench.repeats, *measures)
    yield Result(f"{_XML_FILES} MAS-XML files, {size / 10**6:,.0f} MB", "lxml", ours, theirs, 2)


def reopen(bench: Bench) -> Iterator[Result]:
    workspace, path = bench.scratch / "workspace", bench.corpus("anaphora")

    def first_load() -> Cost:
        shutil.rmtree(workspace, ignore_errors=True)
        return inner(*_PROBE, "first_load", workspace, path)()

    first, again = medians(bench.repeats, first_load, inner(*_PROBE, "reopen", workspace))
    yield Result("Reopening a project", "its first load", again, first, 1 / 5)


def browser(bench: Bench) -> Iterator[Result]:
    command = [sys.executable, "-m", "benchmarks.speed.browser", str(bench.repeats)]
    large = json.loads(run([*command, bench.corpus("documents")])[1])
    demo = json.loads(run(command)[1])
    for action in large:
        yield Result(f"Chromium: {action}", "the demo", Cost(large[action]), Cost(demo[action]), 2)


TRIALS = {
    trial.__name__: trial
    for trial in (
        *(classification, mace, sweep, anaphora, tenfold),
        *(annotators, classes, ticks, xml, reopen, browser),
    )
}
