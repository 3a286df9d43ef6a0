"""Our hand-written plumbing beside the library call that it stands in for.

Run `python -m benchmarks.speed.plumbing FOLDER` on two idle cores, with MAS-XML files in FOLDER.
The other data is simulated. Each figure belongs in the docstring of the module that it names.
"""

import io
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from unittest.mock import patch

import cmpa_core as cmpa
from benchmarks.speed.corpora import paper_size
from benchmarks.speed.timing import Cost, medians
from cmpa_core.project.packing import pack, unpack

Work = Callable[[], object]


def compare(what: str, ours: Work, theirs: Work, repeats: int) -> None:
    """Print the median time of each, taken in turns, and their ratio."""
    measures = (partial(_cost, work) for work in (ours, theirs))
    mine, library = (cost.seconds for cost in medians(repeats, *measures))
    print(f"{what}: {mine:.3g} s against {library:.3g} s, {library / mine:.2f}× as fast")


def _cost(work: Work) -> Cost:
    return Cost(timeit(work, number=1))


def fast_anchors(folder: Path) -> None:
    """Loading the MAS-XML files in `folder`, with the short cut and with lxml alone."""
    ours = partial(cmpa.load, folder)
    theirs = patch("cmpa_core.kinds.anaphora.formats.masxml.extract_anchors", lambda *_: None)(
        lambda: ours()
    )
    compare("fast_anchors, a load, beside lxml alone", ours, theirs, 15)


def serialize(corpus: cmpa.Corpus) -> None:
    """Reading `corpus` back from our format, and from a pickle."""
    packed, pickled = io.BytesIO(), pickle.dumps(corpus, protocol=5)
    pack(corpus, packed)
    ours, theirs = partial(unpack, packed), partial(pickle.loads, pickled)
    compare("serialize, reading a corpus, beside pickle", ours, theirs, 9)


if __name__ == "__main__":
    fast_anchors(Path(sys.argv[1]))
    serialize(paper_size(0).corpus)
