"""An estimate with what a project adds to it. The shared tables are computed from this."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cmpa_core.analysis.encoding import Encoding
from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.panel import Panel
from cmpa_core.analysis.scoring import Scoring
from cmpa_core.core.findings import Finding
from cmpa_core.core.models import Model
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus


class Badge(NamedTuple):
    """How a community is shown: its name, and its place in the palette."""

    name: str
    hue: int


@dataclass(frozen=True, eq=False)
class Fitted:
    """The base of `Analysis`, which the modules that compute its tables can import."""

    estimate: Estimate
    scoring: Scoring = field(repr=False)
    # From a project, replacing the automatic ones.
    badges: tuple[Badge, ...] = field(default=(), repr=False)
    # Where machines have voted, the estimate from the people alone.
    before_machines: Estimate | None = field(default=None, repr=False)
    # Where this is one of several questions, the estimates of all.
    panel: Panel | None = field(default=None, repr=False)

    @property
    def corpus(self) -> Corpus:
        """The corpus that was fitted."""
        return self.estimate.corpus

    @property
    def whole_corpus(self) -> Corpus:
        """Internal. The corpus with all its questions, even if this fit is of one."""
        return self.panel.corpus if self.panel else self.corpus

    @property
    def settings(self) -> Settings:
        """The settings of the fit."""
        return self.estimate.settings

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What to know before trusting the results; each has a `code`, a `text` and a `remedy`."""
        return (*self.corpus.kind_warnings, *self.estimate.findings)

    @property
    def encoding(self) -> Encoding:
        """Internal. The judgments that the fit used, as integers."""
        return self.estimate.encoding

    @property
    def model(self) -> Model:
        """The model that was fitted, and what it estimates."""
        return self.estimate.model
