"""What was found about machines, in sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from cmpa_core.analysis.communities import badges_of
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.filling import unjudged_labels
from cmpa_core.analysis.machines.matching import people_only
from cmpa_core.analysis.machines.mistakes import mistake_table
from cmpa_core.analysis.machines.profiles import machine_table
from cmpa_core.analysis.machines.replacement import FEWEST_ITEMS, FEWEST_PEOPLE, Comparison
from cmpa_core.analysis.schools.tables import school_table
from cmpa_core.analysis.wording import counted, short_ids
from cmpa_core.review.curation import Curation

WINNING_RATE = "The share of the tested people whom it can stand in for. It passes at 50%."
ADVANTAGE = "How often it matches the other people at least as well as the person left out does."
EPSILON = (
    "How much more often a person may win, since a machine is cheaper. The test's authors suggest "
    "0.1 for crowd workers, 0.15 for skilled annotators and 0.2 for experts."
)
_FAR = 0.1  # a mean gap in abilities, past which "resembles" would mislead

Row = Mapping[Any, Any]


def comparison_finding(found: Comparison, noun: str) -> str:
    """The answer for all the machines, in a sentence or two."""
    rows = found.machines.to_dict("records")
    judged = found.machines[found.machines["passes"].notna()]
    if len(rows) == 1 or judged.empty:
        return verdict_finding(rows[0], found.epsilon, noun)
    passing = judged.loc[judged["passes"].astype(bool), "machine"].tolist()
    best = next(row for row in judged.to_dict("records") if row["passes"] or not passing)
    count = f"{len(passing)} of the {len(rows)} machines can" if passing else "No machine passes"
    if len(passing) == len(rows):
        count = "Both machines can" if len(rows) == 2 else f"All {len(rows)} machines can"
    unjudged = len(rows) - len(judged)
    return (
        f"{count}{'' if passing else ' the test to'} replace an annotator, with an allowance of "
        f"{found.epsilon:g}. The {'best' if passing else 'nearest'} is {best['machine']}: "
        f"{_figures(best)}."
    ) + bool(unjudged) * f" There is too little to judge {counted(unjudged, 'machine')} by."


def verdict_finding(row: Row, epsilon: float, noun: str) -> str:
    """The answer for one row of `Comparison.machines`."""
    if pd.isna(row["passes"]):
        people = counted(row["people_needed"], "more such person", "more such people")
        return (
            f"There is no verdict on {row['machine']} yet. The test needs {FEWEST_PEOPLE} people "
            f"who each share {FEWEST_ITEMS} {noun}s with it and with another person, and has "
            f"{row['people']}. That takes {people}, "
            f"and at least {counted(row['items_needed'], 'more answer')} on shared {noun}s."
        )
    answer = "can" if row["passes"] else "does not pass the test to"
    return (
        f"The machine {row['machine']} {answer} replace an annotator, with an allowance of "
        f"{epsilon:g}: {_figures(row)}."
    )


def _figures(row: Row) -> str:
    return (
        f"its winning rate is {row['winning_rate']:.0%} ({row['beaten']:,} of "
        f"{row['people']:,} people), and its advantage {row['advantage']:.0%}"
    )


def spammer_caveat(found: Comparison, annotators: pd.DataFrame) -> str:
    """A warning if a machine passes where some of the tested people have the `flag` spammer."""
    spammers = annotators.loc[annotators["flag"] == "spammer", "annotator"]
    tested = found.people["annotator"].drop_duplicates()
    if not (count := int(tested.isin(spammers).sum())) or not found.machines["passes"].any():
        return ""
    return (
        f"Likely spammers, who are easy to beat, are {count:,} of the {len(tested):,} people "
        "tested. For a stricter test, confirm them and leave them out on the Actions page."
    )


def machines_in_words(fitted: Fitted, found: Comparison) -> pd.DataFrame:
    """`verdicts_in_words`, with each machine's agreement on clear and contested items."""
    columns = ["machine", "agreement", "agreement_clear", "agreement_contested"]
    return verdicts_in_words(found).merge(machine_table(fitted)[columns], on="machine")


def people_in_words(found: Comparison, machine: str) -> pd.DataFrame:
    """One machine's rows of `Comparison.people`, with `short` ids; the busiest first."""
    rows = found.people[found.people["machine"] == machine]
    rows = rows.assign(short=short_ids(pd.Index(rows["annotator"])))
    return rows.sort_values("items", ascending=False, kind="stable")


def verdicts_in_words(found: Comparison) -> pd.DataFrame:
    """`Comparison.machines` with each `verdict` as a word."""
    words = found.machines["passes"].map({True: "Passes", False: "Does not pass"})
    return found.machines.assign(verdict=words.astype("str").fillna("Too few to tell"))


def profile_sentences(fitted: Fitted, machine: str) -> list[str]:
    """How a machine does on clear and on contested items, and whom it resembles."""
    row = machine_table(fitted).set_index("machine").loc[[machine]].to_dict("records")[0]
    noun, scale = fitted.corpus.kind.noun, fitted.corpus.kind.scale
    if pd.isna(row["agreement"]):
        return [f"People judged only {row['items']} of its {noun}s, too few to say more."]
    parts = [
        f"{row[f'agreement_{key}']:.0%} of the {row[f'items_{key}']:,} {key} ones"
        for key in ("clear", "contested", "unsure")
        if pd.notna(row[f"agreement_{key}"])
    ]
    said = [
        f"It gives the crowd's label on {row['agreement']:.0%} of {counted(row['items'], noun)}"
        + (f": {', '.join(parts)}." if parts else ".")
    ]
    if skipped := len(fitted.encoding.items) - row["items"]:
        said.append(f"It has no label for {counted(skipped, noun)} that people judged.")
    if scale:
        said.append(
            f"Its ratings are {scale.written(row['error'])} from the crowd's values on average, "
            f"with an offset of {scale.written(row['offset'], '+')}."
        )
    if pd.notna(row["community"]):
        badges = badges_of(fitted)
        name, gap = badges[row["community"] - 1].name, row["community_gap"]
        near = "It most resembles the community"
        said.append(
            f"{near if gap <= _FAR else 'It is unlike any community. The nearest is'}"
            f" “{name}”{', the only one' * (len(badges) == 1)}: their abilities are "
            f"{gap * 100:.0f} points apart on average."
        )
    if pd.notna(row["school"]):
        share = f"{row['school_share']:.0%}"
        said.append(f"Where the schools part, it sides with school {row['school']} on {share}.")
    elif not school_table(people_only(fitted)).empty:
        said.append("Where the schools part, it sides clearly with none of them.")
    return said


def mistakes_finding(fitted: Fitted) -> str:
    """Which two machines are most alike in their mistakes; empty without two machines."""
    pairs = mistake_table(fitted)
    if pairs.empty:
        return ""
    top, noun = pairs.to_dict("records")[0], fitted.corpus.kind.noun
    if not top["same_mistake"]:
        return "No two machines make the same mistake."
    how = "err in the same direction" if fitted.corpus.kind.scale else "give the same wrong answer"
    return (
        f"{top['first']} and {top['second']} are the most alike: they {how} on "
        f"{top['same_mistake']:,} of the {counted(top['either_wrong'], noun)} on which either "
        f"differs from the crowd. Unrelated machines would share at most about "
        f"{top['by_chance']:,.0f}."
    )


def voting_finding(fitted: Fitted) -> str:
    """Whether machines voted, and how many labels that changed."""
    if fitted.before_machines is None:
        return "Machines did not vote, so they changed no label and no figure about a person."
    before, after = (each.estimate.labels["label"] for each in (people_only(fitted), fitted))
    changed = int((before != after).sum())
    return f"Machines voted, and changed {changed:,} of {counted(len(after), 'label')}."


def filling_finding(curation: Curation) -> str:
    """What the chosen machine adds to the files of labels; empty if none is chosen."""
    if not curation.fill_from:
        return ""
    noun, machine = curation.corpus.kind.noun, curation.fill_from
    rows = unjudged_labels(curation)
    if rows.empty:
        return f"The machine {machine} labelled no {noun} that people did not, and so adds nothing."
    unusable = int((~rows["usable"]).sum())
    return (
        f"The machine {machine} labels {counted(len(rows) - unusable, noun)} that no person judged."
    ) + bool(unusable) * f" Its labels on {unusable:,} more are none that a person could give."
