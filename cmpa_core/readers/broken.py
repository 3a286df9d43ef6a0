"""One broken file among several: stopping at it, or going on without it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import Corpus, RawCorpus, Receipt

_EXPLAINED = 20


class BrokenFile(InputError):
    """A fault in one of several files. With `skip_broken`, the others would be loaded."""


@dataclass
class Breakages:
    """Collects the files that could not be read, among those that hold judgments or were found in
    folders."""

    skip: bool
    files: int
    errors: list[InputError] = field(default_factory=list)

    def add(self, error: InputError) -> None:
        """Leave out the file that the error names, or else raise."""
        if self.files < 2:
            raise error
        if not self.skip:
            raise BrokenFile(error.cause, error.remedy, error.source, error.line) from error
        self.errors.append(error)

    @contextmanager
    def catching(self, *, needed: bool = False) -> Iterator[None]:
        """A context for reading one file, which records its error.

        The error of a `needed` file is always raised.
        """
        try:
            yield
        except InputError as error:
            if needed:
                raise
            self.add(error)

    def survivors(
        self, parts: Sequence[RawCorpus], build: Callable[[list[RawCorpus]], Corpus]
    ) -> Corpus:
        """The corpus built from the parts, without any part that fails only when combined with the
        others."""
        while True:
            if self.errors and all(part.judgments.empty for part in parts):
                raise self.errors[0]
            try:
                return build([*parts, RawCorpus(receipt=Receipt(findings=self._notes()))])
            except InputError as error:
                others = [part for part in parts if not _is_from(part, error.source)]
                if len(others) == len(parts) or all(part.judgments.empty for part in others):
                    raise
                self.add(error)
                parts = others

    def _notes(self) -> tuple[str, ...]:
        notes = [f"Left out as broken: {error}" for error in self.errors[:_EXPLAINED]]
        if more := [str(error.source) for error in self.errors[_EXPLAINED:]]:
            notes.append(f"{len(more):,} more were left out as broken: {', '.join(more)}.")
        return tuple(notes)


def _is_from(part: RawCorpus, source: str | None) -> bool:
    return not part.judgments.empty and [each.name for each in part.receipt.sources] == [source]
