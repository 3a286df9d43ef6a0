"""What the report's `agreement.html` prints."""

from typing import Any

from cmpa_core.analysis.agreement import display
from cmpa_core.analysis.agreement.result import Agreement
from cmpa_core.plots.base import MOST_CLASSES


def agreement_section(found: Agreement) -> dict[str, Any]:
    """The rows and captions of the tables of agreement."""
    table = found.coefficients
    confused = display.confused_table(found).groupby(["first", "second"], sort=False)
    return {
        "lines": found.captions(MOST_CLASSES),
        "names": display.coefficient_names(table),
        "rows": display.in_words(table).to_dict("records") if found.overall["compared"] else [],
        "confused": [examples.to_dict("records") for _, examples in confused],
        "documents": display.in_words(found.by_document).to_dict("records"),
    }
