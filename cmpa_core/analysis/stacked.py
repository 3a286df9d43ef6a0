"""The results for several questions, behind the interface of the result for one."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pandas as pd

from cmpa_core.corpus.question import no_such_question, pick_one

Part = TypeVar("Part")


def stack(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The questions' tables one after another, under a first column `question`.

    A column that only some kinds of label have is missing for the others.
    """
    filled = {name: table for name, table in tables.items() if len(table)} or tables
    stacked = pd.concat(filled, names=["question"]).reset_index(0).reset_index(drop=True)
    return stacked.astype({"question": "str"})


class Stacked(Generic[Part]):
    """Put first among the bases, before the class of the parts.

    Each public table of that class is then the parts' tables stacked, unless the subclass says
    otherwise. Anything else belongs to one question, and asking for it raises `InputError`.
    """

    _parts: dict[str, Part]

    def __init__(self, parts: Mapping[str, Part]) -> None:
        vars(self)["_parts"] = dict(parts)

    def __init_subclass__(cls) -> None:
        for base in cls.__bases__[-1].__mro__:
            for name, member in vars(base).items():
                inherited = not (name.startswith("_") or name in vars(cls) or name in vars(Stacked))
                if inherited and isinstance(member, property | cached_property):
                    setattr(cls, name, property(partial(Stacked._across, name=name)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._parts)})"

    @property
    def parts(self) -> dict[str, Part]:
        """The result for each question, by its name."""
        return dict(self._parts)

    def only(self, name: str) -> Part:
        """The result for one question. InputError if there is none of this name."""
        if name not in self._parts:
            raise no_such_question(name, list(self._parts))
        return self._parts[name]

    def _across(self, name: str) -> pd.DataFrame:
        if name.startswith("__") or name == "_parts":
            raise AttributeError(name)
        values = {question: getattr(part, name) for question, part in self._parts.items()}
        if not all(isinstance(value, pd.DataFrame) for value in values.values()):
            raise pick_one(list(values))
        return stack(values)

    if not TYPE_CHECKING:  # or a type checker would accept any attribute, however misspelt

        def __getattr__(self, name: str) -> Any:
            return self._across(name)
