"""Named projects on disk: items, judgments, people, who did what, and a cache of fits."""

from cmpa_core.project.adopting import Replacement
from cmpa_core.project.answers import Answer
from cmpa_core.project.database import Person
from cmpa_core.project.imports import ImportRecord
from cmpa_core.project.journal import ConflictError, Entry, Journal
from cmpa_core.project.project import Project
from cmpa_core.project.workspace import Listing, Workspace

__all__ = [
    "Answer",
    "ConflictError",
    "Entry",
    "ImportRecord",
    "Journal",
    "Listing",
    "Person",
    "Project",
    "Replacement",
    "Workspace",
]
