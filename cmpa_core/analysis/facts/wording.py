"""The tables on facts about annotators as sentences and cells, for the page and the report."""

from dataclasses import dataclass

import pandas as pd

from cmpa_core.analysis.facts.measures import FEWEST_ITEMS, LEVEL
from cmpa_core.analysis.facts.tables import (
    FEWEST_FOR_A_SHARE,
    FEWEST_PEOPLE,
    groupings,
    link_table,
    member_table,
)
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.wording import clipped, counted, noun

_LONGEST_NAME = 60
_TITLES = {"community": "Communities", "school": "Schools"}


@dataclass(frozen=True, eq=False)
class Section:
    """One table about a fact, with text in every cell."""

    kind: str
    title: str
    finding: str
    note: str
    cells: pd.DataFrame


def facts_finding(fitted: Fitted) -> str:
    """Which links are beyond chance, given how many were looked for."""
    links = link_table(fitted)
    if links.empty:
        return "No fact has two groups that can be compared."
    linked = links[links["verdict"] == "linked"].groupby("fact", sort=False)["kind"]
    if found := [f"{_name(fact)} goes with {' and '.join(kinds)}" for fact, kinds in linked]:
        return f"Beyond chance: {'; '.join(found)}. A link need not be a cause."
    if _all_too_few(links):
        fact = links["fact"].iloc[int(links["p"].argmin())]
        return (
            f"{_described(fitted, str(fact))} These people are too few to rule out chance.".strip()
        )
    return f"No fact shows a link beyond chance, in {counted(len(links), 'comparison')}."


def _all_too_few(links: pd.DataFrame) -> bool:
    return bool((links["verdict"] == "too_few_people").all())


def _described(fitted: Fitted, fact: str) -> str:
    """What one fact's groups show, with no claim about other people."""
    members, grouping, said = member_table(fitted), groupings(fitted)[fact], []
    held = members[(members["fact"] == fact) & (members["members"] > 0)]
    for kind, rows in held.groupby("kind", sort=False):
        everyone = not (grouping.unknown or grouping.too_small or "No school" in set(rows["name"]))
        if everyone and rows["group"].is_unique and rows["name"].is_unique:
            said.append(f"The {_TITLES[str(kind)].lower()} match “{_name(fact)}” exactly.")
    if len(compared := grouping.table.dropna(subset=["within", "across"])):
        within, across = (_span(compared[side]) for side in ("within", "across"))
        said.append(
            f"By “{_name(fact)}”, people agree {within} of the time within their group, and "
            f"{across} with others."
        )
    return " ".join(said)


def _span(shares: "pd.Series[float]") -> str:
    return " to ".join(dict.fromkeys(f"{share:.0%}" for share in (shares.min(), shares.max())))


def facts_in_order(fitted: Fitted) -> list[str]:
    """Those with a link first, and those with no group to show last."""
    links, found = link_table(fitted), groupings(fitted)
    linked = set(links.loc[links["verdict"] == "linked", "fact"])
    return sorted(found, key=lambda fact: (fact not in linked, found[fact].table.empty))


def left_out_note(fitted: Fitted, fact: str) -> str:
    """Who is in no row; "" if everyone is in one."""
    grouping, said = groupings(fitted)[fact], []
    if grouping.unknown:
        said.append(f"Unknown for {counted(grouping.unknown, 'annotator')}.")
    if grouping.too_small:
        said.append(
            f"Not shown: {counted(grouping.too_small, 'annotator')} in groups that are too small. "
            f"A group needs {FEWEST_FOR_A_SHARE} people, or {FEWEST_PEOPLE} with {FEWEST_ITEMS} "
            f"{noun(fitted.corpus)}s in common."
        )
    return " ".join(said)


def sections(fitted: Fitted, fact: str) -> list[Section]:
    """Agreement, communities and schools by the groups of one fact, as far as there are any."""
    groups, things = groupings(fitted)[fact].table, f"{noun(fitted.corpus)}s"
    heads = pd.DataFrame(
        {"Group": groups["group"].map(_name), "Annotators": groups["annotators"].map("{:,}".format)}
    )
    found = []
    if groups["within"].notna().any():
        cells = heads.assign(**{things.capitalize(): groups["items"].map("{:,}".format)})
        for side, heading in (("within", "Within the group"), ("across", "With other groups")):
            figures = groups[[side, f"{side}_low", f"{side}_high"]].to_numpy()
            cells[heading] = [_with_interval(*row) for row in figures]
        note = (
            f"How often two people give the same answer, on the same {things} for both columns. "
            f"The {LEVEL:.0%} intervals are for these people on more {things}, not for others."
        )
        finding = _finding(fitted, fact, "agreement")
        found.append(Section("agreement", "Raw agreement", finding, note, cells))
    members = member_table(fitted)
    for kind, rows in members[members["fact"] == fact].groupby("kind", sort=False):
        cells = heads.copy()
        for name, each in rows.groupby("name", sort=False):
            figures = each[["members", "share", "low", "high"]].to_numpy()
            cells[f"{name} ({kind})" if name in heads else name] = [_count(*row) for row in figures]
        note = (
            f"How many of each group are in each {kind}. Groups of {FEWEST_FOR_A_SHARE} or more "
            f"also have a share, with its {LEVEL:.0%} interval."
        )
        finding = _finding(fitted, fact, str(kind))
        found.append(Section(str(kind), _TITLES[str(kind)], finding, note, cells))
    return found


def _finding(fitted: Fitted, fact: str, kind: str) -> str:
    links = link_table(fitted)
    rows = links[(links["fact"] == fact) & (links["kind"] == kind)]
    if rows.empty:
        return ""
    link = rows.iloc[0]
    if link["verdict"] == "linked":
        if kind == "agreement":
            return _agreement_link(groupings(fitted)[fact].table)
        return f"The groups differ in their {_TITLES[kind].lower()} by more than chance explains."
    often = f"1 time in {1 / link['p']:,.0f}" if link["p"] < 0.4 else "about half the time or more"
    random = f"groups drawn at random differ as much {often}"
    if _all_too_few(links):  # which `facts_finding` says once for all
        return f"{random.capitalize()}."
    if link["verdict"] == "too_few_people":
        return f"{link['annotators']:,} people are too few to rule out chance: {random}."
    tried = (
        f", and {len(links):,} comparisons were made" if link["p"] < 0.1 and len(links) > 1 else ""
    )
    return f"Chance could explain any difference: {random}{tried}."


def _agreement_link(groups: pd.DataFrame) -> str:
    """A careful group also agrees most with itself, but then the careless one does not."""
    compared = groups.dropna(subset="across")
    if len(compared) > 1 and (compared["within_low"] > compared["across"]).all():
        return "Each group agrees more with itself than with others, beyond what chance explains."
    return (
        "Agreement goes with the groups by more than chance explains. But not every group clearly "
        "agrees most with itself, so they may differ in care rather than in point of view."
    )


def _name(text: object) -> str:
    return clipped(str(text), _LONGEST_NAME)


def _with_interval(share: float, low: float, high: float) -> str:
    return "–" if pd.isna(share) else f"{share:.0%} ({100 * low:.0f}–{high:.0%})"


def _count(members: float, share: float, low: float, high: float) -> str:
    return f"{members:,.0f}" + ("" if pd.isna(share) else f" · {_with_interval(share, low, high)}")
