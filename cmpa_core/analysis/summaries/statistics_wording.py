"""What each statistic means and what it says here, in plain text for the page and the report."""

import pandas as pd

from cmpa_core.analysis.agreement.result import Figure
from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.summaries import statistics
from cmpa_core.analysis.wording import noun
from cmpa_core.corpus import Corpus


def headlines(fitted: Analysis) -> list[Figure]:
    """The figures to quote."""
    if fitted.corpus.kind.scale:
        return fitted.agreement.figures
    disputed = 1 - statistics.share_of(statistics.interpretations(fitted), "1")
    meaning = f"The share of {noun(fitted.corpus)}s that were given more than one label."
    return [*fitted.agreement.figures, Figure("Disputed", f"{abs(disputed):.0%}", meaning)]


def contents_headings(corpus: Corpus) -> dict[str, str]:
    """A heading for each column that `contents` can have."""
    return {
        "part": "Part",
        "documents": "Documents",
        "tokens": "Tokens",
        "markables": f"{noun(corpus).capitalize()}s",
        "non_singletons": "Non-singletons",
        "annotations": "Annotations",
        "validations": "Validations",
    }


def explanations(corpus: Corpus) -> dict[str, str]:
    """A line for each table."""
    thing = noun(corpus)
    singletons = " A non-singleton shares its chain with another mention."
    return {
        "contents": f"The {thing}s that have a label, and their judgments."
        + (singletons if corpus.kind.has_chains else ""),
        "interpretations": f"How many different labels each {thing} was given, including mistakes.",
        "validated": "A label’s score is its annotations, plus agreements, minus disagreements.",
        "readings": "The labels that are probable, given how reliable their annotators are.",
        "documents": "A low alpha points to a hard text, or to guidelines that do not fit it.",
    }


def spread_finding(corpus: Corpus, spread: pd.DataFrame, condition: str) -> str:
    """A sentence on the table of `readings` or `validated`.

    The condition is a phrase such as "a score above 0".
    """
    several, none = statistics.share_of(spread, "Two", "More"), statistics.share_of(spread, "None")
    return (
        f"{several:.1%} of {noun(corpus)}s have several labels with {condition}, "
        f"and {none:.1%} have none."
    )
