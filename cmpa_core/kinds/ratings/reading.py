"""Ratings in a table."""

import re

from cmpa_core.readers.kind_reading import KindReading

_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")


class RatingReading(KindReading):
    """Any number may be a rating."""

    def allows(self, label: str) -> bool:
        return bool(_NUMBER.fullmatch(label))


READING = RatingReading
