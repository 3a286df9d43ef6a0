"""Signs that a verdict on a machine says more about its file than about the machine."""

import pandas as pd

from cmpa_core.analysis.machines.replacement import DEFAULT_EPSILON, Comparison
from cmpa_core.analysis.scoring import Scoring
from cmpa_core.analysis.wording import counted
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import Corpus

_TELLING = DEFAULT_EPSILON  # a share of the items as large as the allowance can turn a verdict
_NAMED = 3
_SHOWN_CHARACTERS = 40


def caveats(corpus: Corpus, scoring: Scoring, found: Comparison) -> list[Finding]:
    """What to check before trusting the verdicts that were `found` on a corpus."""
    placed = corpus.machines[corpus.machines["item"].isin(corpus.judgments["item"])]
    doubts = (
        _other_ids(corpus, placed),
        _other_labels(corpus, scoring, placed),
        _skipped_items(corpus, placed, found),
    )
    return [doubt for doubt in doubts if doubt]


def spammer_caveat(found: Comparison, annotators: pd.DataFrame) -> list[Finding]:
    """A warning if a machine passes where some of the tested people have the `flag` spammer."""
    spammers = annotators.loc[annotators["flag"] == "spammer", "annotator"]
    tested = found.people["annotator"].drop_duplicates()
    if not (count := int(tested.isin(spammers).sum())) or not found.machines["passes"].any():
        return []
    share = f"{count:,} of the {len(tested):,} people tested"
    text = f"Likely spammers, who are easy to beat, are {share}."
    remedy = "For a stricter test, confirm them and leave them out on the Spammers page."
    return [Finding("machine_beat_spammers", text, "warning", remedy)]


def _other_ids(corpus: Corpus, placed: pd.DataFrame) -> Finding | None:
    lost = corpus.machines[~corpus.machines["machine"].isin(placed["machine"])]
    if lost.empty:
        return None
    return Finding(
        "machine_has_other_ids",
        f"Check the ids: people judged no {corpus.kind.noun} of {_names(lost['machine'])}. The "
        f"machine has ids such as {_first(lost['markable'])}, and people "
        f"{_first(corpus.markables['markable'])}.",
        "warning",
    )


def _other_labels(corpus: Corpus, scoring: Scoring, placed: pd.DataFrame) -> Finding | None:
    strange, fault = scoring.strange_labels(corpus, placed["label"])
    shares = placed.assign(strange=strange).groupby("machine")["strange"].mean()
    shares = shares.sort_values(ascending=False, kind="stable")
    names = shares.index[shares >= _TELLING].to_series()
    if names.empty:
        return None
    example = placed.loc[(placed["machine"] == names.iloc[0]) & strange, "label"].mode()
    return Finding(
        "machine_has_other_labels",
        f"Check that machines and people write labels alike: {shares.iloc[0]:.0%} of the labels "
        f"of {names.iloc[0]} {fault}, such as {_first(example)}, and count against it. People's "
        f"commonest is {_first(corpus.judgments['label'].mode())}.{_likewise(names)}",
        "warning",
    )


def _skipped_items(corpus: Corpus, placed: pd.DataFrame, found: Comparison) -> Finding | None:
    """A machine that leaves out the hard items would pass on the easy ones."""
    judged = corpus.judgments["item"].nunique()
    passing = found.machines.loc[found.machines["passes"].fillna(False), "machine"]
    answered = placed.loc[placed["machine"].isin(passing), "machine"].value_counts(ascending=True)
    names = answered.index[judged - answered >= _TELLING * judged].to_series()
    if names.empty:
        return None
    return Finding(
        "machine_skipped_items",
        f"The machine {names.iloc[0]} passes only on what it answered: {answered.iloc[0]:,} of the "
        f"{counted(judged, corpus.kind.noun)} that people judged. If it skipped the hard ones, the "
        f"test flatters it.{_likewise(names)}",
        "warning",
    )


def _likewise(names: "pd.Series[str]") -> str:
    return f" The same doubt holds for {_names(names.iloc[1:])}." if len(names) > 1 else ""


def _names(names: "pd.Series[str]") -> str:
    distinct = names.unique()
    more = len(distinct) - _NAMED
    return ", ".join(distinct[:_NAMED]) + (more > 0) * f" and {more:,} more"


def _first(values: "pd.Series[str]") -> str:
    return repr(values.iloc[0][:_SHOWN_CHARACTERS])
