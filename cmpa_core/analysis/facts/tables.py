"""The public tables on facts about annotators, and which groups are large enough for them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from cmpa_core.analysis.communities import community_table
from cmpa_core.analysis.facts.measures import (
    FEWEST_ITEMS,
    agreement_p,
    answers_of,
    group_agreement,
    least_p,
    membership_p,
    pairs_of,
    wilson_interval,
)
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.membership import school_of
from cmpa_core.analysis.selection import codes_of
from cmpa_core.core.memo import once
from cmpa_core.model.arrays import Ints

FEWEST_PEOPLE = 3
"""The agreement of two people is that of one pair, not of a group."""
FEWEST_FOR_A_SHARE = 10
"""A share of fewer people has an interval that covers more than half of the scale."""
FALSE_LINK_RATE = 0.05
"""The most often that any link at all is announced, where no fact goes with anything."""

_FEWEST_DRAWS = 2000
_DRAWS_FOR_EACH_TEST = 40  # so that the smallest p is half of what a link needs
_AGREEMENT = ["within", "within_low", "within_high", "across", "across_low", "across_high"]
_GROUPS = ["fact", "group", "annotators", "items", *_AGREEMENT]
_MEMBERS = ["fact", "group", "annotators", "kind", "name", "members", "share", "low", "high"]
_LINKS = ["fact", "kind", "annotators", "groups", "p", "p_adjusted", "verdict"]


@dataclass(frozen=True, eq=False)
class Grouping:
    """One fact, among the people of a fit.

    Attributes:
        group: For each of the corpus's people, their row in `table`, or -1 if they are in none.
        table: The groups that are large enough, with their agreement.
        too_small: How many people are in the other groups.
        unknown: How many people the fact is not known of.
    """

    group: Ints
    table: pd.DataFrame
    too_small: int
    unknown: int


@once
def groupings(fitted: Fitted) -> dict[str, Grouping]:
    """Each fact's groups. One that is too small for a share needs enough items in common."""
    facts = fitted.corpus.facts
    if facts.empty:
        return {}
    facts = facts.reindex(fitted.corpus.judgments["annotator"].cat.categories)
    in_fit, found = _main_part(fitted) >= 0, {}
    for fact, values in facts.items():
        names = values.cat.categories
        group = np.where(in_fit, values.cat.codes.to_numpy(np.int64), -1)
        sizes = np.bincount(group[group >= 0], minlength=len(names))
        table = group_agreement(answers_of(fitted), group, len(names))
        table = table.assign(fact=str(fact), group=names, annotators=sizes)[_GROUPS]
        shown = sizes >= np.where(table["items"] >= FEWEST_ITEMS, FEWEST_PEOPLE, FEWEST_FOR_A_SHARE)
        row = np.append(np.where(shown, np.cumsum(shown) - 1, -1), -1)
        found[str(fact)] = Grouping(
            row[group],
            table[shown].reset_index(drop=True),
            too_small=int(sizes[~shown].sum()),
            unknown=int(in_fit.sum() - sizes.sum()),
        )
    return found


def agreement_table(fitted: Fitted) -> pd.DataFrame:
    """One row for each group that is large enough."""
    return _stacked([each.table for each in groupings(fitted).values()], _GROUPS)


def member_table(fitted: Fitted) -> pd.DataFrame:
    """One row for each such group and each community or school."""
    parts = []
    for grouping in groupings(fitted).values():
        for kind, (home, names) in _homes(fitted).items():
            counts = _counts(grouping, home, len(names))
            rows = grouping.table.merge(pd.DataFrame({"kind": kind, "name": names}), how="cross")
            size = (
                rows["annotators"].where(rows["annotators"] >= FEWEST_FOR_A_SHARE).to_numpy(float)
            )
            share = counts.ravel() / size
            low, high = wilson_interval(share, size)
            parts.append(rows.assign(members=counts.ravel(), share=share, low=low, high=high))
    return _stacked(parts, _MEMBERS)


@once
def link_table(fitted: Fitted) -> pd.DataFrame:
    """One row a test. `p_adjusted` is `p` times the number of tests (Bonferroni)."""
    rows = []
    tests: list[Callable[[int], float]] = []
    for fact, grouping in groupings(fitted).items():
        sizes = grouping.table["annotators"].to_numpy()
        if len(sizes) < 2:
            continue
        kinds: dict[str, Callable[[int], float]] = {}
        for kind, (home, names) in _homes(fitted).items():
            counts = _counts(grouping, home, len(names))
            if (counts := counts[:, counts.any(axis=0)]).shape[1] > 1:
                kinds[kind] = partial(membership_p, counts)
        if grouping.table["across"].notna().any():
            kinds["agreement"] = partial(agreement_p, pairs_of(fitted), grouping.group)
        rows += [(fact, kind, sizes.sum(), len(sizes), least_p(sizes)) for kind in kinds]
        tests += kinds.values()
    table = pd.DataFrame(rows, columns=[*_LINKS[:4], "least"])
    draws = max(_FEWEST_DRAWS, _DRAWS_FOR_EACH_TEST * len(tests))
    least = table["least"].to_numpy(float)
    p = np.maximum([test(draws) for test in tests], least)
    adjusted = np.minimum(p * len(tests), 1)
    cases = [adjusted <= FALSE_LINK_RATE, least * len(tests) > FALSE_LINK_RATE]
    verdict = np.select(cases, ["linked", "too_few_people"], "not_shown")
    return table.assign(p=p, p_adjusted=adjusted, verdict=verdict)[_LINKS]


@once
def _main_part(fitted: Fitted) -> Ints:
    """Each person's place in the model's order, or -1. `max_workload` may have split someone, who
    then counts once, as their busiest part."""
    judgments, part = fitted.corpus.judgments, fitted.encoding.decisions.votes.annotator
    work = np.bincount(part)
    person = np.empty(len(work), np.int64)
    person[part] = codes_of(judgments, "annotator")[fitted.encoding.rows]
    busiest_first = np.argsort(-work, kind="stable")
    people, first = np.unique(person[busiest_first], return_index=True)
    main = np.full(len(judgments["annotator"].cat.categories), -1)
    main[people] = busiest_first[first]
    return main


@once
def _homes(fitted: Fitted) -> dict[str, tuple[Ints, list[str]]]:
    """Each person's community and school, with their names, where the crowd has several."""
    main, found = _main_part(fitted), {}
    if len(fitted.estimate.membership.names) > 1:
        names = community_table(fitted).groupby("community")["name"].first()
        found["community"] = fitted.estimate.membership.home[main], list(names)
    school = school_of(fitted.estimate)
    if count := int(school.max()) + 1:
        titles = [f"School {number + 1}" for number in range(count)]
        titles += ["No school"] * bool((school < 0).any())
        found["school"] = np.where(school < 0, count, school)[main], titles
    return found


def _counts(grouping: Grouping, home: Ints, homes: int) -> Ints:
    """(groups, homes) how many people."""
    counts, shown = np.zeros((len(grouping.table), homes), np.int64), grouping.group >= 0
    np.add.at(counts, (grouping.group[shown], home[shown]), 1)
    return counts


def _stacked(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
