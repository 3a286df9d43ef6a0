"""The report: one HTML file that needs nothing else, and stays small whatever the corpus."""

from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from cmpa_core.analysis import wording
from cmpa_core.analysis.annotators import community_legend, roster, suspects
from cmpa_core.analysis.estimate import DEFAULT_SUPPORT, DEFAULT_THRESHOLD
from cmpa_core.analysis.result import Analysis
from cmpa_core.analysis.spam.rules import DEFAULT_STRICTNESS, Strictness
from cmpa_core.analysis.summaries import headlines, statistics
from cmpa_core.analysis.text.passages import passage
from cmpa_core.corpus import Corpus
from cmpa_core.exports.report_agreement import agreement_section
from cmpa_core.exports.report_facts import report_facts
from cmpa_core.exports.report_figures import MOST_POINTS, report_figures
from cmpa_core.exports.report_machines import machines_section
from cmpa_core.exports.report_schools import schools_section
from cmpa_core.kinds.anaphora import statistics as chains
from cmpa_core.kinds.candidates import statistics as counts
from cmpa_core.plots.base import MUTED, class_colours
from cmpa_core.review import details as evidence
from cmpa_core.review.curation import Curation
from cmpa_core.review.rulings import for_fit, with_rulings
from cmpa_core.review.verdicts import VERDICT_NAMES
from cmpa_core.variants import scale_variant

_MOST_ROWS = 20
_MOST_CASES = 8
_MOST_READINGS = 4
_MOST_ANTECEDENTS = 8
_LONGEST_TEXT = 1200


def _explanations(corpus: Corpus) -> dict[str, str]:
    lines = statistics.explanations(corpus)
    lines["contents"] += f" {chains.CONTENTS_NOTE}" * corpus.kind.has_chains
    return lines


def report_html(
    curation: Curation,
    threshold: float = DEFAULT_THRESHOLD,
    strictness: Strictness = DEFAULT_STRICTNESS,
) -> str:
    """Make the report on a fit and its verdicts.

    Args:
        curation: The fit with its verdicts. For a fit alone, pass `Curation(analysis)`.
        threshold: A label counts as a reading if its probability is above this.
        strictness: "lenient", "normal" or "strict", for flagging spammers.

    Returns:
        A whole HTML page, which needs no other file and no network.

    Raises:
        InputError: If the strictness is none of the three.
    """
    environment = Environment(
        loader=PackageLoader("cmpa_core.exports"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_bounded,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"whole": "{:,}".format, "percent": _percent, "chance": wording.chance}
    corpus = curation.corpus
    return environment.get_template("report.html").render(
        most_rows=_MOST_ROWS,
        most_points=MOST_POINTS,
        noun=wording.noun(corpus),
        counted=wording.counted,
        reason_in_words=wording.reason_in_words,
        classes=corpus.kind.fixed_classes,
        has_chains=corpus.kind.has_chains,
        threshold=threshold,
        crowd=_crowd(curation, strictness),
        labels=_labels(curation, threshold),
        statistics=_statistics(curation),
        agreement=agreement_section(curation.analysis.agreement),
        facts=report_facts(curation.analysis),
        schools=schools_section(curation.analysis, _MOST_ROWS),
        machines=machines_section(curation, _MOST_ROWS),
        source=_source(curation),
        figures=report_figures(curation, threshold, strictness),
        plotly=Markup(get_plotlyjs()),
    )


def _bounded(value: Any) -> Any:
    """Shorten long text. Every value that the template prints passes through here."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return wording.clipped(value, _LONGEST_TEXT) if is_text else value


def _percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{share:.0%}"


def _crowd(curation: Curation, strictness: Strictness) -> dict[str, Any]:
    legend = community_legend(curation.analysis)
    rulings = for_fit(curation.rulings, curation.analysis)
    annotators = with_rulings(roster(curation.analysis, legend, strictness), rulings)
    return {
        "size": len(annotators),
        "communities": headlines.community_finding(legend) if len(legend) else "",
        "spam": headlines.spam_finding(annotators),
        "suspects": suspects(annotators).to_dict("records"),
    }


def _labels(curation: Curation, threshold: float) -> dict[str, Any]:
    analysis = curation.analysis
    gold = analysis.scoring.gold_summary(analysis.estimate)
    with_gold = gold["gold_markables"] if "accuracy" in gold else 0
    kinds = curation.decided["kind"].value_counts()
    cases = most_ambiguous(analysis, _MOST_CASES)
    return {
        "count": len(analysis.encoding.items),
        "finding": headlines.ambiguity_finding(analysis, threshold),
        "by_support": analysis.corpus.kind.ambiguous_by == "support",
        "cases": [_case(curation, item) for item in cases],
        "scale": scale_section(analysis, cases),
        "with_gold": with_gold,
        "scored": "options" if analysis.corpus.kind.by_option else "labels",
        "accuracy": f"{gold['accuracy']:.1%}" if with_gold else "",
        "decided": len(curation.decided),
        "verdicts": {name: int(kinds.get(kind, 0)) for kind, name in VERDICT_NAMES.items()},
        "orphans": len(curation.orphans),
    }


@scale_variant("exports.report_ratings")
def scale_section(analysis: Analysis, cases: list[int]) -> dict[str, Any] | None:
    """What only a rating scale has: its captions, its score, and the values of the `cases`."""
    return None


@scale_variant("exports.report_ratings")
def most_ambiguous(analysis: Analysis, most: int) -> list[int]:
    """The items whose second reading is likeliest, or has most support, contested ones first."""
    by = analysis.corpus.kind.ambiguous_by
    ranked = analysis.candidates.sort_values(by, ascending=False, kind="stable")
    seconds = ranked[(ranked.groupby("item").cumcount() == 1) & (ranked["annotations"] > 0)]
    split = (
        analysis.estimate.contested_table(DEFAULT_SUPPORT)["item"].tolist()
        if by == "support"
        else []
    )
    if analysis.corpus.kind.by_option:  # a second option is no rival to the first
        return list(split[:most])
    return list(dict.fromkeys([*split[:most], *seconds["item"][:most]]))[:most]


def _case(curation: Curation, item: int) -> dict[str, Any]:
    """A markable in its text, with its likeliest readings and any verdict."""
    corpus, analysis = curation.corpus, curation.analysis
    document, markable = corpus.markables[["document", "markable"]].iloc[item]
    readings = analysis.estimate.readings_of(item).head(_MOST_READINGS)
    antecedents: dict[int, int] = {}
    for number, label in zip(readings["number"], readings["label"], strict=True):
        for antecedent in wording.antecedent_items(corpus, document, label)[:_MOST_ANTECEDENTS]:
            antecedents.setdefault(antecedent, number)
    colours = class_colours(analysis.encoding.classes, corpus.kind.fixed_classes)
    readings["colour"] = readings["class"].map(colours).fillna(MUTED)
    gold, verdict = evidence.gold_readings(corpus, item), ""
    for _, ruled in curation.decided[curation.decided["item"] == item].iterrows():
        chosen = [wording.describe_label(corpus, document, label) for label in ruled["labels"]]
        verdict = " · ".join(filter(None, [VERDICT_NAMES[ruled["kind"]], *chosen, ruled["note"]]))
    return {
        "title": wording.document_titles(corpus)[document],
        "markable": markable,
        "passage": passage(corpus, item, antecedents),
        "readings": readings.to_dict("records"),
        "gold": " or ".join(wording.describe_labels(corpus, [document] * len(gold), gold)),
        "verdict": verdict,
    }


def _statistics(curation: Curation) -> dict[str, Any]:
    analysis, corpus = curation.analysis, curation.corpus
    contents, headings = (
        (
            chains.contents(curation)
            if curation.corpus.kind.has_chains
            else statistics.contents(curation.analysis)
        ),
        statistics.contents_headings(corpus),
    )
    return {
        "finding": str(analysis.agreement.finding),
        "headlines": [
            *analysis.agreement.figures,
            *([] if analysis.corpus.kind.scale else [counts.disputed(analysis)]),
        ],
        "lines": _explanations(corpus),
        "headings": [headings[name] for name in contents.columns],
        "parts": contents.iloc[:-1].to_numpy().tolist(),
        "whole": contents.iloc[-1].tolist(),
        "validated": counts.spread_finding(corpus, counts.validated(analysis, 0), "a score above 0")
        if corpus.has_validations
        else "",
    }


def _source(curation: Curation) -> dict[str, Any]:
    analysis = curation.analysis
    settings, receipt = analysis.settings.to_dict(), analysis.receipt
    settings["exclude"] = ", ".join(settings["exclude"]) or None
    if not curation.corpus.has_validations:
        del settings["validations"]
    return {
        "finding": headlines.corpus_finding(analysis),
        "simulated": any(source.format == "Simulation" for source in receipt.sources),
        "caveats": [str(finding) for finding in analysis.findings],
        "model": analysis.model.title,
        "settings": settings,
        "receipt": receipt,
        "read": headlines.receipt_finding(receipt),
        "digest": curation.corpus.digest,
    }
