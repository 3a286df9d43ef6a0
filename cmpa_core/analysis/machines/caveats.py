"""Signs that a verdict on a machine says more about its file than about the machine."""

import pandas as pd

from cmpa_core.analysis.machines.replacement import DEFAULT_EPSILON, Comparison
from cmpa_core.analysis.wording import counted
from cmpa_core.corpus import Corpus

_TELLING = DEFAULT_EPSILON  # a share of the items as large as the allowance can turn a verdict
_NAMED = 3
_SHOWN_CHARACTERS = 40


def caveats(corpus: Corpus, found: Comparison) -> list[str]:
    """What to check before trusting the verdicts.

    Args:
        corpus: The corpus that was compared.
        found: The result of `compare`.

    Returns:
        A few sentences for each doubt; empty if there is none.
    """
    placed = corpus.machines[corpus.machines["item"].isin(corpus.judgments["item"])]
    doubts = (
        _other_ids(corpus, placed),
        _other_labels(corpus, placed),
        _skipped_items(corpus, placed, found),
    )
    return [doubt for doubt in doubts if doubt]


def _other_ids(corpus: Corpus, placed: pd.DataFrame) -> str:
    lost = corpus.machines[~corpus.machines["machine"].isin(placed["machine"])]
    if lost.empty:
        return ""
    return (
        f"Check the ids: people judged no {corpus.kind.noun} of {_names(lost['machine'])}. The "
        f"machine has ids such as {_first(lost['markable'])}, and people "
        f"{_first(corpus.markables['markable'])}."
    )


def _other_labels(corpus: Corpus, placed: pd.DataFrame) -> str:
    kind, theirs = corpus.kind, corpus.judgments["label"]
    if scale := kind.scale:
        values = pd.Series(scale.values_of(placed["label"]), placed.index)
        strange, fault = ~values.between(scale.low, scale.high), "are beyond the people's scale"
    elif kind.name == "class" and not kind.fixed_classes:
        strange, fault = ~placed["label"].isin(theirs.cat.categories), "are none that people used"
    else:
        return ""
    shares = strange.groupby(placed["machine"]).mean().sort_values(ascending=False, kind="stable")
    names = shares.index[shares >= _TELLING].to_series()
    if names.empty:
        return ""
    example = placed.loc[strange & (placed["machine"] == names.iloc[0]), "label"].mode()
    return (
        f"Check that machines and people write labels alike: {shares.iloc[0]:.0%} of the labels "
        f"of {names.iloc[0]} {fault}, such as {_first(example)}, and count against it. People's "
        f"commonest is {_first(theirs.mode())}.{_likewise(names)}"
    )


def _skipped_items(corpus: Corpus, placed: pd.DataFrame, found: Comparison) -> str:
    """A machine that leaves out the hard items would pass on the easy ones."""
    judged = corpus.judgments["item"].nunique()
    passing = found.machines.loc[found.machines["passes"].fillna(False), "machine"]
    answered = placed.loc[placed["machine"].isin(passing), "machine"].value_counts(ascending=True)
    names = answered.index[judged - answered >= _TELLING * judged].to_series()
    if names.empty:
        return ""
    return (
        f"The machine {names.iloc[0]} passes only on what it answered: {answered.iloc[0]:,} of the "
        f"{counted(judged, corpus.kind.noun)} that people judged. If it skipped the hard ones, the "
        f"test flatters it.{_likewise(names)}"
    )


def _likewise(names: "pd.Series[str]") -> str:
    return f" The same doubt holds for {_names(names.iloc[1:])}." if len(names) > 1 else ""


def _names(names: "pd.Series[str]") -> str:
    distinct = names.unique()
    more = len(distinct) - _NAMED
    return ", ".join(distinct[:_NAMED]) + (more > 0) * f" and {more:,} more"


def _first(values: "pd.Series[str]") -> str:
    return repr(values.iloc[0][:_SHOWN_CHARACTERS])
