"""What the report's `machines.html` prints."""

from typing import Any

from cmpa_core.analysis.machines import matching, profiles, replacement, voting
from cmpa_core.analysis.machines.caveats import caveats, spammer_caveat
from cmpa_core.analysis.machines.replacement import compare_fit
from cmpa_core.review.curation import Curation
from cmpa_core.review.filling import filling_finding


def machines_section(curation: Curation, most_rows: int) -> dict[str, Any]:
    """Each machine's verdict and profile, at the default allowance.

    Args:
        curation: A fit, with any choice of a machine to fill in labels.
        most_rows: How many machines to list.

    Returns:
        The template's values; empty if there are no machines.
    """
    analysis = curation.analysis
    if not analysis.corpus.machine_names:
        return {}
    found = compare_fit(analysis)
    rows = profiles.machines_in_words(analysis, found).head(most_rows).to_dict("records")
    spammers = spammer_caveat(found, analysis.annotators)
    return {
        "caveats": [*caveats(analysis.corpus, analysis.scoring, found), *spammers],
        "finding": replacement.comparison_finding(found, analysis.corpus.kind.noun),
        "rows": [
            row | {"said": profiles.profile_sentences(analysis, row["machine"])} for row in rows
        ],
        "unlisted": len(found.machines) - len(rows),
        "terms": {"Winning rate": replacement.WINNING_RATE, "Advantage": replacement.ADVANTAGE},
        "mistakes": matching.mistakes_finding(analysis) or "",
        "used": f"{voting.voting_finding(analysis)} {filling_finding(curation) or ''}",
    }
