"""The interface that every kind of label implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple

import pandas as pd

from cmpa_core.corpus.distances import NOMINAL, Codes, Distance
from cmpa_core.corpus.label_choice import LabelType
from cmpa_core.kinds.ratings.scale import Scale


class Parsed(NamedTuple):
    """Rows whose labels have been checked.

    Attributes:
        rows: The rows, with one spelling for each label.
        notes: Sentences for the receipt, such as which spellings were merged.
        kind: From `parse_answers`, the kind with what it learned from the answers, such as their
            options or scale. The corpus keeps it. None if it learned nothing.
    """

    rows: pd.DataFrame
    notes: Sequence[str] = ()
    kind: "LabelKind | None" = None


class LabelKind(ABC):
    """How labels of one kind are parsed, compared, fitted, shown and decided."""

    name: ClassVar[str]
    """Its name in the registry."""

    # Parsing

    label_type: ClassVar[LabelType] = "class"
    """What `load` is told to get this kind."""
    blanks: ClassVar[tuple[str, ...]] = ("",)
    """Lower-case spellings that mean no label, in gold and controls."""
    incomplete: ClassVar[Mapping[str, str]] = {}
    """Labels that are no whole answer, each with the receipt's reason for leaving it out."""

    @abstractmethod
    def parse_answers(self, rows: pd.DataFrame, source: str | None) -> Parsed:
        """Check the labels of judgments, and give each label one spelling.

        Args:
            rows: The judgments as read, with the columns `label`, `source` and `line`.
            source: The file to name in an error about the labels as a whole, if any.

        Returns:
            The rows with their labels respelled, and notes for the receipt.

        Raises:
            InputError: If the labels are not of this kind.
        """

    @abstractmethod
    def parse_gold(self, rows: pd.DataFrame, known: pd.Index) -> Parsed:
        """Check gold labels, and spell them as the judgments do.

        Args:
            rows: The gold as read, with the columns `label`, `source` and `line`.
            known: The labels that occur in the judgments.

        Returns:
            The rows with their labels respelled, and notes for the receipt.
        """

    @abstractmethod
    def spell(self, labels: "pd.Series[str]", known: pd.Index) -> "pd.Series[str]":
        """Spell labels from another source, such as controls, as the judgments do.

        Args:
            labels: The labels as they were written.
            known: The labels that occur in the judgments.

        Returns:
            The labels under the same index, with "" for any that is not of this kind.
        """

    # Comparing

    fixed_classes: ClassVar[Mapping[str, str]] = {}
    """The classes with their names in words, if the kind fixes them. Otherwise the data does, and
    a curator may add one."""
    has_chains: ClassVar[bool] = False
    """Whether labels link markables to each other."""
    scale: Scale | None = None
    """The scale on which the labels lie, if they are ratings."""

    @property
    def open_classes(self) -> bool:
        """Whether the classes are whatever the answers hold, so that an unseen label is news."""
        return not self.fixed_classes and self.scale is None

    by_option: ClassVar[bool] = False
    """Whether a label is a set of options, each fitted, compared and scored as a yes or a no."""

    def options_with(self, labels: pd.Index) -> pd.Index:
        """List the options that a label is a set of.

        Args:
            labels: Parsed labels from elsewhere, such as gold, whose options are listed too.

        Returns:
            The options, sorted; none unless the kind goes `by_option`.
        """
        return pd.Index([], dtype="str")

    def classes_of(self, labels: pd.Index) -> pd.Index:
        """Find the class of each label. Abilities are estimated by class.

        Args:
            labels: Parsed labels.

        Returns:
            A class for each label, such as `DO` for `DO(m2)`. By default, the label itself.
        """
        return labels

    def distance(self, labels: pd.Index, uses: Codes) -> Distance:
        """Say how far apart labels are, for the coefficients of agreement.

        Args:
            labels: The labels in use. The distance is given their places in this index.
            uses: How often each was given to an item with several answers, which an ordinal
                distance depends on.

        Returns:
            The nominal distance, unless some labels of this kind are nearer than others.
        """
        return NOMINAL

    def antecedents_of(self, label: str) -> list[str]:
        """Find the markables that a label links to.

        Args:
            label: A parsed label.

        Returns:
            Their ids; empty if the label is not a link.
        """
        return []

    # Fitting

    one_true_label: ClassVar[bool]
    """Whether exactly one label of an item is right, or each is right or wrong on its own."""
    ties_by_lot: ClassVar[bool] = False
    """Whether a tie is drawn by lot, because sorted order would always favour one class."""

    # Showing

    noun: ClassVar[str]
    """What the thing judged is called."""
    ambiguous_by: ClassVar[Literal["probability", "support"]] = "support"
    """What the main threshold is on: several labels being right, or annotators being split."""

    def class_name(self, name: str) -> str:
        """Put a class into words for a page or a report.

        Args:
            name: The class, such as `DN`.

        Returns:
            `discourse new (DN)` if the kind fixes its classes, and otherwise `name`.
        """
        return f"{self.fixed_classes[name]} ({name})" if self.fixed_classes else name

    # Deciding

    @abstractmethod
    def parse_verdict(self, labels: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
        """Check the labels that a curator chose for one markable.

        Args:
            labels: The labels as they were typed or picked.
            known: The classes that annotators or controls gave.

        Returns:
            The labels as the corpus spells them, in the order given.

        Raises:
            InputError: If a label is not of this kind.
        """

    def plain_readings(self, classes: Sequence[str]) -> list[str]:
        """List the labels that a curator can choose for any item.

        Args:
            classes: The classes of the fit, used unless the kind fixes its own.

        Returns:
            The classes that are whole labels by themselves. `DO` is not: it needs an antecedent.
        """
        return [name for name in self.fixed_classes or classes if name not in self.incomplete]
