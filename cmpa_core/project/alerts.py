"""Remembering which flags have been sent as alerts.

Viewing a fit in the dashboard does not count as one.
"""

import pandas as pd

from cmpa_core.analysis.spam.rules import Strictness
from cmpa_core.core.settings import Settings
from cmpa_core.project.community_names import recipe_key
from cmpa_core.project.journal import Journal
from cmpa_core.project.storage.database import now
from cmpa_core.review.changes import Changes
from cmpa_core.review.snapshots import Snapshot


def last_alerted(journal: Journal, settings: Settings, strictness: Strictness) -> Snapshot | None:
    """The flags at the last check for alerts, as a snapshot without labels."""
    if (stored := journal.recall(_key(settings, strictness))) is None:
        return None
    annotators = pd.DataFrame(stored["annotators"]).astype({"annotator": "str", "excused": bool})
    return Snapshot(pd.DataFrame(), annotators, stored["time"])


def mark_alerted(journal: Journal, changes: Changes) -> None:
    """Record these flags as sent, so that only more serious ones raise another alert."""
    annotators = Snapshot.of(changes.analysis, changes.rulings).annotators
    flags = annotators[["annotator", "excused", changes.strictness]].to_dict("list")
    key = _key(changes.analysis.settings, changes.strictness)
    journal.remember(key, {"time": now(), "annotators": flags})


def _key(settings: Settings, strictness: Strictness) -> str:
    """The journal key for these settings, so that two nightly jobs with different models or
    strictness each get their alerts."""
    return f"alerted {recipe_key(settings)} {strictness}"
