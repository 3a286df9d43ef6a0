# The public names. `__init__.py` reads this file, and imports each name on its first use.

from . import demo
from .analysis.agreement.result import Agreement
from .analysis.machines.replacement import Comparison
from .analysis.result import Analysis
from .api.agreeing import agreement
from .api.evaluating import compare, evaluate
from .api.fitting import fit
from .api.loading import load
from .api.simulating import simulate
from .core.errors import ConvergenceWarning, InputError
from .core.settings import Settings
from .corpus import Corpus
from .evaluation.result import Evaluation
from .exports.next_batch import export_batch
from .exports.release import export
from .exports.report import report_html
from .kinds.anaphora.file_scores import score
from .project import ConflictError, Project, Workspace
from .review.audit import AuditResult
from .review.budget import plan_batch
from .review.changes import Changes
from .review.curation import Curation
from .review.verdicts import Ruling, Verdict
from .simulation import Simulation
from .version import __version__

__all__ = [
    "Agreement",
    "Analysis",
    "AuditResult",
    "Changes",
    "Comparison",
    "ConflictError",
    "ConvergenceWarning",
    "Corpus",
    "Curation",
    "Evaluation",
    "InputError",
    "Project",
    "Ruling",
    "Settings",
    "Simulation",
    "Verdict",
    "Workspace",
    "__version__",
    "agreement",
    "compare",
    "demo",
    "evaluate",
    "export",
    "export_batch",
    "fit",
    "load",
    "plan_batch",
    "report_html",
    "score",
    "simulate",
]
