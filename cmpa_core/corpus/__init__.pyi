from .build import build_corpus
from .question import Question
from .raw import RawCorpus
from .receipt import Receipt, SourceRead
from .tables import Corpus

__all__ = ["Corpus", "Question", "RawCorpus", "Receipt", "SourceRead", "build_corpus"]
