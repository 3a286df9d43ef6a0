"""The stored switches of a project: leaving out confirmed spammers, and using machines."""

from dataclasses import replace

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.core.settings import Settings
from cmpa_core.project.journal import Journal
from cmpa_core.review.filling import filling_obstacle
from cmpa_core.review.rulings import LEAVE_OUT, without_confirmed

MACHINES_VOTE, FILL_FROM = "machines vote", "fill from"  # their keys in a journal


def ruled_settings(settings: Settings, journal: Journal) -> Settings:
    """The settings to fit with: those given, with whatever the project has switched on."""
    if journal.recall(MACHINES_VOTE):
        settings = replace(settings, machines_vote=True)
    return without_confirmed(settings, journal.rulings()) if journal.recall(LEAVE_OUT) else settings


def filling_machine(fitted: Fitted, journal: Journal) -> str | None:
    """The machine that was chosen to label what nobody judged, for as long as it can."""
    chosen = journal.recall(FILL_FROM)
    return str(chosen) if chosen and not filling_obstacle(fitted, chosen) else None
