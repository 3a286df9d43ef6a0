"""Where each machine agrees with the crowd, and whom it resembles."""

import pandas as pd
from scipy.special import bdtr

from cmpa_core.analysis.communities import badges_of, community_table
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.matching import matched, meanings, people_only
from cmpa_core.analysis.machines.replacement import Comparison, verdicts_in_words
from cmpa_core.analysis.schools.tables import school_label_table, school_table
from cmpa_core.analysis.wording import counted
from cmpa_core.core.memo import once

MEASURES = ("sensitivity", "specificity")
FEWEST_DECISIONS = 5
"""A share of fewer is left missing."""
_LUCK = 0.05
_FAR = 0.1  # a mean gap in abilities, past which "resembles" would mislead


@once
def machine_table(fitted: Fitted) -> pd.DataFrame:
    """One row a machine; `Analysis.machines` describes the columns."""
    fitted = people_only(fitted)
    rows, names = (
        matched(fitted),
        pd.Index(fitted.corpus.machine_names, dtype="str", name="machine"),
    )
    table = pd.DataFrame({"labels": fitted.corpus.machines["machine"].value_counts()}, names)
    groups = {"": rows, "_clear": rows[rows["sure"]], "_contested": rows[rows["contested"]]}
    groups["_unsure"] = rows[~rows["sure"] & ~rows["contested"]]
    for suffix, group in groups.items():
        agree = group.groupby("machine")["agree"]
        table[f"items{suffix}"] = count = agree.size().reindex(names, fill_value=0)
        table[f"agreement{suffix}"] = agree.mean().reindex(names).where(count >= FEWEST_DECISIONS)
    table = table.assign(**fitted.scoring.machine_columns(rows))
    return table.join(_nearest_communities(fitted)).join(_nearest_schools(fitted)).reset_index()


@once
def machine_abilities(fitted: Fitted) -> pd.DataFrame:
    """One row for each machine and class; `Analysis.machine_abilities` describes the columns.

    They are counted as people's are: an answer is a yes to one candidate and a no to its rivals,
    and each candidate is true or false in proportion to its probability.
    """
    fitted = people_only(fitted)
    votes = fitted.scoring.machine_decisions(fitted.estimate, matched(fitted))
    true, yes = votes["probability"], votes["yes"]
    counts = {"sensitivity": true * yes, "sensitivity_n": true}
    counts |= {"specificity": (1 - true) * ~yes, "specificity_n": 1 - true}
    table = pd.DataFrame(counts).groupby([votes["machine"], votes["class"]]).sum()
    for measure in MEASURES:
        trials = table[f"{measure}_n"]
        table[measure] = (table[measure] / trials).where(trials >= FEWEST_DECISIONS)
    return table.reset_index()


def _nearest_communities(fitted: Fitted) -> pd.DataFrame:
    """By machine, the `community` with the nearest abilities, and their mean `community_gap`.

    An ability weighs by the decisions behind it, with sensitivity and specificity equal in all.
    """
    own = machine_abilities(fitted)
    pairs = own.merge(community_table(fitted), on="class", suffixes=("", "_theirs"))
    keys, gaps = [pairs["machine"], pairs["community"]], []
    for measure in MEASURES:
        weight = pairs[f"{measure}_n"] * pairs[measure].notna()
        apart = (pairs[measure] - pairs[f"{measure}_theirs"]).abs() * weight
        gaps.append(apart.groupby(keys).sum() / weight.groupby(keys).sum())
    gap = ((gaps[0] + gaps[1]) / 2).dropna().sort_values(kind="stable")
    nearest = gap.rename("community_gap").reset_index().drop_duplicates("machine")
    return nearest.astype({"community": "Int64"}).set_index("machine")


def _nearest_schools(fitted: Fitted) -> pd.DataFrame:
    """By machine, the `school` that it sides with where schools part, and on what `school_share`.

    It is missing unless the lead over the next school passes a sign test.
    """
    views = school_label_table(fitted)
    views = views[views["parted"]].reset_index(drop=True)
    sides = views[["item", "school"]].assign(theirs=meanings(fitted, views))
    sides = matched(fitted)[["machine", "item", "meaning"]].merge(sides, on="item")
    found = {}
    for machine, rows in sides.groupby("machine"):
        same = (rows["meaning"] == rows["theirs"]).groupby(rows["school"]).sum()
        first, second = [*same.nlargest(2), 0][:2]
        if first and 2 * bdtr(second, first + second, 0.5) < _LUCK:
            found[machine] = same.idxmax(), first / rows["item"].nunique()
    names = pd.Index(list(found), dtype="str")
    table = pd.DataFrame(list(found.values()), names, ["school", "school_share"])
    return table.astype({"school": "Int64", "school_share": "float64"})


def machines_in_words(fitted: Fitted, found: Comparison) -> pd.DataFrame:
    """`verdicts_in_words`, with each machine's agreement on clear and contested items."""
    columns = ["machine", "agreement", "agreement_clear", "agreement_contested"]
    return verdicts_in_words(found).merge(machine_table(fitted)[columns], on="machine")


def profile_sentences(fitted: Fitted, machine: str) -> list[str]:
    """How a machine does on clear and on contested items, and whom it resembles."""
    row = machine_table(fitted).set_index("machine").loc[[machine]].to_dict("records")[0]
    noun = fitted.corpus.kind.noun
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
    said += fitted.scoring.machine_remarks(fitted.corpus, row)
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
