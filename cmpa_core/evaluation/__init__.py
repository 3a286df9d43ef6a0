"""How far a fit can be trusted: scores against gold, and tests that need none."""

from cmpa_core.evaluation.result import Evaluation, evaluate
from cmpa_core.kinds.anaphora.file_scores import score

__all__ = ["Evaluation", "evaluate", "score"]
