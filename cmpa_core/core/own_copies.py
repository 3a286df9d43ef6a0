"""Handing out tables as copies, so that one caller's changes do not affect another."""

from typing import TYPE_CHECKING, Any

import pandas as pd


class OwnCopies:
    """A base class whose public tables are handed out as copies.

    A copy shares its data until someone writes to it, so it costs microseconds.
    """

    if not TYPE_CHECKING:  # or a type checker would accept any attribute, however misspelt

        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            if isinstance(value, pd.DataFrame) and not name.startswith("_"):
                return value.copy(deep=False)
            return value
