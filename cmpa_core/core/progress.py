"""The callback with which long computations report their progress."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the share of the whole that is finished, from 0 to 1."""


def silent(stage: str, done: float) -> None:
    """A progress callback that does nothing."""
