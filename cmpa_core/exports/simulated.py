"""A simulated crowd as files that `load` reads back, the truth included."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus
from cmpa_core.exports.delimited import write_csv
from cmpa_core.exports.folder import all_or_nothing
from cmpa_core.kinds.anaphora.formats.simulated_xml import masxml_documents
from cmpa_core.simulation import Simulation

Layout = Literal["csv", "masxml"]
PLANTED = "planted-annotators.csv"

_JUDGMENTS = ["markable", "annotator", "label", "mode", "agree", "time", "seconds"]


def write_simulation(simulation: Simulation, folder: Path, layout: Layout = "csv") -> list[str]:
    """Write the files, all or none, and return their names.

    The folder will be loaded as a whole, so it may hold only an earlier simulation's files of the
    same names.
    """
    with all_or_nothing(folder) as draft:
        if layout == "masxml":
            for name, text in masxml_documents(simulation.corpus):
                (draft / name).write_text(text, "utf-8")
        tables = dict(_tables(simulation.corpus)) if layout == "csv" else {}
        for name, table in (tables | {PLANTED: simulation.annotators}).items():
            with (draft / name).open("wb") as file:
                write_csv(table, file)
        names = sorted(path.name for path in draft.iterdir())
        check_unshared(folder, set(names).__contains__)
    return names


def check_unshared(folder: Path, replaced: Callable[[str], bool] = lambda _: True) -> None:
    """Refuse a folder with files that are not a simulation's, or that would not be `replaced`."""
    there = [path.name for path in folder.glob("[!.]*")]
    if there and not (PLANTED in there and all(map(replaced, there))):
        raise InputError(
            "It holds other files, which would be overwritten or loaded with the simulated ones.",
            "Name a new or empty folder.",
            str(folder),
        )


def _tables(corpus: Corpus) -> Iterator[tuple[str, pd.DataFrame]]:
    document = ["document"] if corpus.kind.has_chains else []
    yield "judgments.csv", corpus.judgments[document + _JUDGMENTS].astype({"time": "M8[s]"})
    yield "gold.csv", corpus.gold[[*document, "markable", "label"]]
    if corpus.kind.has_chains:
        yield "texts.csv", corpus.markables[["document", "markable", "text"]]
