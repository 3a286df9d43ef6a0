"""What the report's `machines.html` prints."""

from typing import Any

from cmpa_core.analysis.machines import wording
from cmpa_core.analysis.machines.caveats import caveats
from cmpa_core.analysis.machines.replacement import compare
from cmpa_core.review.curation import Curation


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
    found = compare(analysis)
    rows = wording.machines_in_words(analysis, found).head(most_rows).to_dict("records")
    spammers = wording.spammer_caveat(found, analysis.annotators)
    return {
        "caveats": [*caveats(analysis.corpus, found), *filter(None, [spammers])],
        "finding": wording.comparison_finding(found, analysis.corpus.kind.noun),
        "rows": [
            row | {"said": wording.profile_sentences(analysis, row["machine"])} for row in rows
        ],
        "unlisted": len(found.machines) - len(rows),
        "terms": {"Winning rate": wording.WINNING_RATE, "Advantage": wording.ADVANTAGE},
        "mistakes": wording.mistakes_finding(analysis),
        "used": f"{wording.voting_finding(analysis)} {wording.filling_finding(curation)}",
    }
