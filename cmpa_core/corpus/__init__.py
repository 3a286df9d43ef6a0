"""The corpus: everything that was read, checked once and keyed by integers."""

from cmpa_core.corpus.build import build_corpus
from cmpa_core.corpus.question import Question
from cmpa_core.corpus.raw import RawCorpus
from cmpa_core.corpus.receipt import Receipt, SourceRead
from cmpa_core.corpus.tables import Corpus

__all__ = ["Corpus", "Question", "RawCorpus", "Receipt", "SourceRead", "build_corpus"]
