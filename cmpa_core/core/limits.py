"""How much input is accepted. Each limit is far above the largest known corpus."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from cmpa_core.core.errors import InputError

MAX_FILE_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 20 * 10**9
MAX_COMPRESSION = 200  # times; text packs about tenfold, and deflate at best a thousandfold
FREELY_UNPACKED_BYTES = 50 * 10**6
MAX_FILES = 100_000
MAX_LINES = 50 * 10**6
MAX_TEXT_CHARACTERS = 10**6  # of a plain text that is parsed; a long novel
MAX_XML_DEPTH = 256  # libxml2's limit, which cannot be changed here
MAX_JSON_DEPTH = 64  # exports of platforms reach about ten
MAX_QUESTIONS = 1_000  # places in nested JSON that hold answers
MAX_CELLS = 100 * 10**6  # rows × columns of a worksheet, Parquet, JSON or uneven text
MAX_COLUMNS = 50_000
MAX_FACTS = 200  # columns of a table about annotators
MAX_FACT_CELLS = 10 * 10**6
MAX_JUDGMENTS = 50 * 10**6
MAX_CLASSES = 1_000
MAX_MACHINES = 100  # every pair of them is compared
MAX_CANDIDATES = 1_000
MAX_DECISIONS = 200 * 10**6
MAX_TICK_DECISIONS = 50 * 10**6  # answers × options, which the flags hold as one table
MAX_ABILITIES = 2 * 10**6  # annotators × classes
MAX_CONFUSIONS = 20 * 10**6  # annotators × classes × classes
MAX_SIMULATED_JUDGMENTS = 20_000_000  # their table stays under MAX_FILE_BYTES
MAX_SIMULATED_ANNOTATORS = 100_000
MAX_SIMULATED_OPTIONS = 200_000_000  # markables × classes

_VISITORS_DIVISOR = 100
VISITOR_MEGABYTES = MAX_FILE_BYTES // _VISITORS_DIVISOR // 10**6
_divisor = ContextVar("divisor", default=1)


@contextmanager
def for_a_visitor() -> Iterator[None]:
    """A context for public visitors, in which every limit of a million or more is divided by
    100."""
    token = _divisor.set(_VISITORS_DIVISOR)
    try:
        yield
    finally:
        _divisor.reset(token)


def check_limit(amount: int, limit: int, unit: str, source: str | None) -> None:
    """Refuse `source` if it holds more than `limit` of `unit`, a plural such as "files"."""
    limit //= _divisor.get() if limit >= 10**6 else 1
    if amount > limit:
        raise InputError(
            f"{'It' if source else 'The input'} holds more than the limit of {limit:,} {unit}.",
            "Check that this is the right input, or split it.",
            source,
        )


def check_unpacking(packed: int, unpacked: int, source: str) -> None:
    """Refuse a compressed file that expands from its `packed` size far more than real data does."""
    check_limit(unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked", source)
    if unpacked > max(FREELY_UNPACKED_BYTES, MAX_COMPRESSION * packed):
        raise InputError(
            f"It unpacks to more than the limit of {MAX_COMPRESSION:,} times its size.",
            "If you trust it, unpack it first.",
            source,
        )
