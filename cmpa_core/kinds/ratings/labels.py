"""Labels that are points on a scale: numbers, or words in a stated order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.columns import error_at, recode
from cmpa_core.corpus.distances import Codes, Distance, Floats, Squared
from cmpa_core.corpus.kind import LabelKind, Parsed
from cmpa_core.corpus.label_choice import Guess, LabelChoice
from cmpa_core.kinds.ratings.recognising import close_numbers, worded_scale
from cmpa_core.kinds.ratings.scale import Scale, numbers_in

_CLASS = "rating"
_SHOWN_POINTS = 12
_SHOWN_LETTERS = 60


@dataclass(frozen=True)
class Ratings(LabelKind):
    """Each item has a value on a scale. Its label is the nearest point."""

    name = "rating"
    title = "A rating"
    takes = ("scale",)
    misspelt_control = ("is not on the scale", "Write the controls as the ratings are written.")

    scale: Scale = field(default_factory=Scale)

    @classmethod
    def of(cls, choice: LabelChoice) -> Self:
        return cls(Scale.stated_as(choice.scale))

    @property
    def choice(self) -> LabelChoice:
        return LabelChoice(self.name, scale=self.scale.stated)

    def recognise(self, rows: pd.DataFrame) -> Guess | None:
        return worded_scale(rows) or close_numbers(rows)

    def parse_answers(self, rows: pd.DataFrame, source: str | None) -> Parsed:
        if (validation := rows["mode"] == "validation").any():
            cause = "It is a validation, and a rating cannot be agreed or disagreed with."
            raise error_at(rows[validation], cause, "Keep only the rows that give a rating.")
        given = pd.Categorical(rows["label"])
        values = self.scale.values_of(given.categories)
        wrong = np.isnan(values)
        if self.scale.stated:
            wrong |= ~np.isin(values, self.scale.points)
        if self.scale.in_words:  # an export's codes need not be the words' places
            numbers = numbers_in(given.categories)
            wrong |= ~np.isnan(numbers) & ~np.isin(numbers, numbers_in(self.scale.stated))
        self._refuse(rows[wrong[given.codes]])
        rows = rows.assign(label=recode(given.codes, pd.Series(self.scale.labels_of(values))))
        if self.scale.stated or not len(values):
            return Parsed(rows)
        return Parsed(
            rows, stray_ratings(values, np.bincount(given.codes)), Ratings(Scale.spanning(values))
        )

    def parse_gold(self, rows: pd.DataFrame, known: pd.Index) -> Parsed:
        """Gold is often a mean, or on a scale of its own, so it may be any number."""
        given = pd.Categorical(rows["label"])
        labels = pd.Series(self.scale.labels_of(self.scale.values_of(given.categories)))
        self._refuse(rows[((labels == "").to_numpy() & (given.categories != ""))[given.codes]])
        return Parsed(rows.assign(label=recode(given.codes, labels)))

    def spell(self, labels: "pd.Series[str]", known: pd.Index) -> "pd.Series[str]":
        values = self.scale.values_of(labels)
        if self.scale.stated:
            values = np.where(self._inside(values), values, np.nan)
        return pd.Series(self.scale.labels_of(values), labels.index)

    def check_size(self, judgments: pd.DataFrame, source: str | None) -> None:
        """A fit of ratings has no abilities by class and no rival candidates, so any size does."""

    def foreign(self, labels: "pd.Series[str]", known: pd.Index) -> "pd.Series[bool]":
        return pd.Series(False, labels.index)

    def check_controls(
        self, rows: pd.DataFrame, known: pd.Index, items: pd.DataFrame
    ) -> list[Finding]:
        return self._unused_controls(rows["label"], known)

    def exact_gold(self, gold: pd.DataFrame) -> pd.DataFrame:
        """None, since a value is scored by how near it comes."""
        return gold[:0]

    def classes_in(self, labels: pd.Index) -> pd.Index:
        return labels[:0]

    def classes_of(self, labels: pd.Index) -> pd.Index:
        """A scale has no classes to have abilities in, so all ratings are of one."""
        return pd.Index([_CLASS], dtype="str").repeat(len(labels))

    def distance(self, labels: pd.Index, uses: Codes) -> Distance:
        return Squared(
            self.scale.values_of(labels), uses, self.scale.points if self.scale.stated else ()
        )

    def parse_verdict(self, labels: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
        values = self.scale.values_of(labels)
        # Where no scale was stated, its ends may be points that nobody happened to use.
        fitting = self._inside(values, 0 if self.scale.stated else self.scale.span)
        if not fitting.all():
            low, high = self.scale.labels_of(np.array([self.scale.low, self.scale.high]))
            cause = f"{labels[int(fitting.argmin())][:_SHOWN_LETTERS]!r} is not on the scale."
            raise InputError(cause, f"The ratings run from {low} to {high}.")
        return tuple(dict.fromkeys(self.scale.labels_of(values)))

    def plain_readings(self, classes: Sequence[str]) -> list[str]:
        return list(self.scale.labels_of(np.array(self.scale.points)))

    def _inside(self, values: Floats, margin: float = 0) -> NDArray[np.bool_]:
        return (values >= self.scale.low - margin) & (values <= self.scale.high + margin)

    def _refuse(self, rows: pd.DataFrame) -> None:
        if rows.empty:
            return
        label, points = rows["label"].iloc[0][:_SHOWN_LETTERS], self.scale.stated
        missing = "If it stands for no answer, name it with --missing."
        if not points:
            remedy = 'For words, give their order, as in --scale "never,sometimes,often".'
            raise error_at(rows, f"The rating {label!r} is not a number.", f"{remedy} {missing}")
        shown = points if len(points) <= _SHOWN_POINTS else (*points[:3], "…", points[-1])
        cause = f"The rating {label!r} is not on the scale {', '.join(shown)}."
        raise error_at(rows, cause, f"Correct it, or add it to the scale. {missing}")


LABELS = Ratings


def scale_of(kind: LabelKind) -> Scale:
    """The scale, for code that is only reached where there is one."""
    assert isinstance(kind, Ratings)
    return kind.scale


def stray_ratings(values: Floats, uses: Codes) -> list[Finding]:
    """A note if a few ratings, such as 99 for no answer, lie far beyond all the others.

    Args:
        values: Each distinct rating.
        uses: How often each was given.

    Returns:
        One finding or none.
    """
    low, high = np.quantile(values, [0.05, 0.95], weights=uses, method="inverted_cdf")
    inside = values[(values >= low) & (values <= high)]
    far = abs(values - np.clip(values, low, high)) > 4 * (high - low)
    if len(np.unique(inside)) < 3 or not far.any():
        return []
    text = (
        f"Most ratings lie from {low:g} to {high:g}, but {uses[far].sum():,} lie far outside, such "
        f"as {values[far][0]:g}. They move the values."
    )
    remedy = (
        "If they are slips or stand for no answer, use --missing; --scale names the line of a "
        "rating that is off the scale."
    )
    return [Finding("stray_ratings", text, remedy=remedy)]
