"""What the report says of facts about annotators."""

from typing import Any

from cmpa_core.analysis.facts import wording
from cmpa_core.analysis.result import Analysis


def report_facts(analysis: Analysis) -> dict[str, Any]:
    """The values of `report_facts.html`; empty if the corpus has no facts."""
    if analysis.corpus.facts.empty:
        return {}
    each = [
        {
            "name": fact,
            "sections": wording.sections(analysis, fact),
            "left_out": wording.left_out_note(analysis, fact),
        }
        for fact in wording.facts_in_order(analysis)
    ]
    return {"finding": wording.facts_finding(analysis), "each": each}
