"""Comparing classes. A kind with no `scores.py` of its own is scored in the same way."""

from cmpa_core.analysis.encoding import Encoding
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.candidates.scores import CandidateScoring
from cmpa_core.kinds.classes.fit import encode_classes


class ClassScoring(CandidateScoring):
    """A `Scoring` in which a validation may be of a class that nobody proposed for its item."""

    def encode(self, corpus: Corpus, settings: Settings) -> Encoding:
        return encode_classes(corpus, settings)


SCORING = ClassScoring
