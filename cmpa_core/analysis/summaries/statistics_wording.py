"""What each statistic means and what it says here, in plain text for the page and the report."""

from typing import Any, NamedTuple

import pandas as pd

from cmpa_core.analysis import Analysis
from cmpa_core.analysis.summaries import statistics
from cmpa_core.analysis.wording import noun
from cmpa_core.corpus import Corpus
from cmpa_core.variants import scale_variant


class Headline(NamedTuple):
    name: str
    value: str
    meaning: str


@scale_variant("kinds.ratings.statistics")
def headlines(fitted: Analysis) -> list[Headline]:
    """The figures to quote."""
    overall, thing = fitted.agreement.overall, noun(fitted.corpus)
    raw = Headline(
        "Raw agreement",
        f"{overall['agreement']:.0%}",
        f"How often two annotators of one {thing} chose the same label.",
    )
    if fitted.corpus.kind.by_option:
        raw = raw._replace(meaning=f"How far the ticks of two annotators of one {thing} overlap.")
    if not overall["compared"]:
        raw = _undefined(raw.name, overall["why_undefined"])
    scale = "Agreement beyond chance: 1 is perfect, and 0 is no better than guessing."
    figures = [raw, _alpha(overall, "Krippendorff’s alpha", scale)]
    if fitted.corpus.kind.has_chains:
        meaning = "The same for DN, DO, NR and PR alone, whichever antecedent was chosen."
        figures.append(_alpha(fitted.agreement.on_class, "Alpha on the class", meaning))
    disputed = 1 - statistics.share_of(statistics.interpretations(fitted), "1")
    meaning = f"The share of {thing}s that were given more than one label."
    return [*figures, Headline("Disputed", f"{abs(disputed):.0%}", meaning)]


def _alpha(overall: "pd.Series[Any]", name: str, meaning: str) -> Headline:
    if overall["why_undefined"]:
        return _undefined(name, overall["why_undefined"])
    return Headline(name, f"{overall['alpha']:z.2f}", meaning)


def _undefined(name: str, reason: str) -> Headline:
    return Headline(name, "undefined", f"{reason.capitalize()}.")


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
