from .adopting import Replacement
from .answers import Answer
from .database import Person
from .imports import ImportRecord
from .journal import ConflictError, Entry, Journal
from .project import Project
from .workspace import Listing, Workspace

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
