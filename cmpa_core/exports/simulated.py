"""A simulated crowd as files that `load` reads back, the truth included."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Literal

from cmpa_core.api.simulating import simulator_of
from cmpa_core.core.errors import InputError
from cmpa_core.exports.delimited import write_csv
from cmpa_core.exports.folder import all_or_nothing
from cmpa_core.simulation import Simulation

Layout = Literal["csv", "masxml"]
PLANTED = "planted-annotators.csv"


def write_simulation(simulation: Simulation, folder: Path, layout: Layout = "csv") -> list[str]:
    """Write the files, all or none, and return their names.

    The folder will be loaded as a whole, so it may hold only an earlier simulation's files of the
    same names.
    """
    files = simulator_of(simulation.corpus.kind.name).files(simulation.corpus, layout)
    with all_or_nothing(folder) as draft:
        for name, content in chain(files, [(PLANTED, simulation.annotators)]):
            if isinstance(content, str):
                (draft / name).write_text(content, "utf-8")
                continue
            with (draft / name).open("wb") as file:
                write_csv(content, file)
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
