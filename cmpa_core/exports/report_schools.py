"""What the report's `schools.html` prints."""

from typing import Any

from cmpa_core.analysis.annotators import community_legend, roster
from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.schools import tables as wording
from cmpa_core.analysis.schools.membership import schools_finding, whom_labels_follow

_LONGEST_TEXT = 300


def schools_section(analysis: Analysis, most_rows: int) -> dict[str, Any]:
    """The schools with their busiest members, and the surest items on which they part.

    Args:
        analysis: A fit.
        most_rows: How many members of a school, and how many items, to list.

    Returns:
        The template's values; empty if there are no schools.
    """
    if analysis.schools.empty:
        return {}
    annotators, parting = roster(analysis, community_legend(analysis)), analysis.parting_items
    members = annotators.groupby("school").head(most_rows).groupby("school")["short"].agg(", ".join)
    shown = wording.parting_in_words(analysis, parting.head(most_rows), _LONGEST_TEXT)
    return {
        "finding": schools_finding(analysis.estimate),
        "difference": wording.SCHOOL_OR_COMMUNITY,
        "commonest": wording.commonest_parting(analysis),
        "followed": whom_labels_follow(analysis.estimate),
        "rows": analysis.schools.assign(names=members.array).to_dict("records"),
        "parting": shown.to_dict("records"),
        "unlisted": len(parting) - len(shown),
    }
