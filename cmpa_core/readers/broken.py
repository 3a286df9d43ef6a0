"""One broken file among several: stopping at it, or going on without it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding

_EXPLAINED = 20


class BrokenFile(InputError):
    """A fault in one of several files. With `skip_broken`, the others would be loaded."""


@dataclass
class Breakages:
    """Collects the files that could not be read, out of so many `files` that might be skipped.

    By default none is, and each error is raised as it is.
    """

    skip: bool = False
    files: int = 0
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

    def findings(self) -> list[Finding]:
        """A finding for each file that was left out, and one for all past the first few."""
        texts = [f"Left out as broken: {error}" for error in self.errors[:_EXPLAINED]]
        if more := [str(error.source) for error in self.errors[_EXPLAINED:]]:
            texts.append(f"{len(more):,} more were left out as broken: {', '.join(more)}.")
        return [Finding("broken_file", text) for text in texts]
