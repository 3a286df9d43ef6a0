"""The answer to each page's question, in a sentence or two of plain text."""

from typing import Any

import pandas as pd

from cmpa_core.analysis.ambiguity import reading_counts
from cmpa_core.analysis.annotators import flag_counts
from cmpa_core.analysis.estimate import DEFAULT_SUPPORT
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import counted, noun
from cmpa_core.corpus import Receipt
from cmpa_core.kinds.anaphora.weak_links import within_one_chain
from cmpa_core.review.queue import Queue
from cmpa_core.variants import scale_variant

_FEWEST_TO_SPLIT = 4  # two answers for each side
_CLOSE_CALL = 0.1  # a lower threshold to suggest, where nothing has several readings


def corpus_finding(fitted: Fitted) -> str:
    corpus, encoding = fitted.corpus, fitted.encoding
    documents = int((corpus.documents["document"] != "").sum())
    return (
        f"{counted(len(encoding.annotators), 'annotator')} gave "
        f"{counted(len(encoding.rows), 'judgment')} on "
        f"{counted(len(encoding.items), noun(corpus))}"
        f"{' in ' + counted(documents, 'document') if documents else ''}."
    )


def receipt_finding(receipt: Receipt) -> str:
    read = (
        f"{counted(receipt.read, 'judgment')} read from {counted(len(receipt.sources), 'source')}"
    )
    known = f" {controls_finding(receipt.controls)}" if receipt.controls else ""
    if receipt.kept == receipt.read:
        return f"{read}, and none left out.{known}"
    return f"{read}: {receipt.kept:,} used and {receipt.read - receipt.kept:,} left out.{known}"


def controls_finding(controls: int) -> str:
    return f"{counted(controls, 'control is', 'controls are')} taken as true, and not scored."


def community_finding(legend: pd.DataFrame) -> str:
    if len(legend) == 1:
        return "The annotators form one community: no group of them stands apart in skill."
    busiest = legend.sort_values("judgments").iloc[-1]
    return (
        f"The annotators form {len(legend)} communities. “{busiest['name']}”, with "
        f"{counted(busiest['members'], 'member')}, gave the most judgments: "
        f"{busiest['judgments'] / legend['judgments'].sum():.0%} of them."
    )


def annotator_finding(annotator: "pd.Series[Any]") -> str:
    return f"{annotator['short']} {annotator['reason']}."


def ambiguity_finding(fitted: Fitted, threshold: float, support: float = DEFAULT_SUPPORT) -> str:
    """By the threshold on probability or that on support, whichever suits the kind of label."""
    if fitted.corpus.kind.ambiguous_by == "support":
        return contested_finding(fitted, support)
    return readings_finding(fitted, threshold)


@scale_variant("kinds.ratings.items")
def contested_finding(fitted: Fitted, support: float) -> str:
    thing, count = noun(fitted.corpus), int(fitted.estimate.contested(support).sum())
    if count:
        sides = "and against an option" if fitted.corpus.kind.by_option else "each of two answers"
        return (
            f"{count:,} of {counted(len(fitted.encoding.items), thing)} "
            f"{'is' if count == 1 else 'are'} contested: careful annotators really split, with "
            f"over {support:.0%} for {sides}."
        )
    if fitted.estimate.contested(0).any():
        return f"No {thing} has two answers with support above {support:.0%}. Lower the threshold."
    if fitted.estimate.labels["annotations"].median() < _FEWEST_TO_SPLIT:
        return f"No {thing} can be called contested: most have too few answers to tell."
    return (
        f"No {thing} stands out as contested. With this many answers, any real split cannot be "
        "told from the crowd's usual slips."
    )


def readings_finding(fitted: Fitted, threshold: float) -> str:
    none, _, several = reading_counts(fitted, threshold).values()
    finding = (
        f"Above a probability of {threshold:.2f}, {counted(several, noun(fitted.corpus))} "
        f"{'has' if several == 1 else 'have'} several readings and {none:,} "
        f"{'has' if none == 1 else 'have'} none, out of {len(fitted.encoding.items):,}."
    )
    if harmless := int(within_one_chain(fitted.estimate, threshold).sum()):
        verb = "has" if harmless == 1 else "have"
        return f"{finding} Of the {several:,}, {harmless:,} only {verb} links into one chain."
    if several or threshold <= _CLOSE_CALL:
        return finding
    close = reading_counts(fitted, _CLOSE_CALL)["several readings"]
    hint = f" Lower it to see close calls: there {'is' if close == 1 else 'are'} {close:,}"
    return f"{finding}{hint} at {_CLOSE_CALL:.2f}." if close else finding


def progress_finding(queue: Queue) -> str:
    return f"{queue.reviewed:,} of {len(queue.scope):,} reviewed"


def spam_finding(annotators: pd.DataFrame) -> str:
    counts = flag_counts(annotators)
    watch = f" {counts['watch']:,} more should be watched." if counts["watch"] else ""
    if (annotators["flag"] == "too_little_data").all():
        return "Nobody can be assessed: each annotator has too few answers that others can check."
    if not counts["spammer"]:
        return "Nobody looks like a spammer." + watch.replace(" more", "")
    work = annotators["judgments"]
    share = work[annotators["flag"] == "spammer"].sum() / work.sum()
    verb = "looks like a spammer" if counts["spammer"] == 1 else "look like spammers"
    return (
        f"{counts['spammer']:,} of {counted(len(annotators), 'annotator')} {verb}, with "
        f"{share:.0%} of all judgments.{watch}"
    )
