"""Where each machine agrees with the crowd, and whom it resembles."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from cmpa_core.analysis.annotators import community_legend
from cmpa_core.analysis.communities import community_table
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.matching import candidate_meanings, matched, meanings, people_only
from cmpa_core.analysis.schools.tables import school_label_table
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.profile import profiles_of
from cmpa_core.kinds.ticks.fit import TickEstimate
from cmpa_core.kinds.ticks.labels import tick_table
from cmpa_core.model.arrays import expand_runs

MEASURES = ("sensitivity", "specificity")
FEWEST_DECISIONS = 5
"""A share of fewer is left missing."""
_LUCK = 0.05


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
    if "offset" in rows:
        table["offset"] = rows["offset"].groupby(rows["machine"]).mean()
        table["error"] = rows["offset"].abs().groupby(rows["machine"]).mean()
    return table.join(_nearest_communities(fitted)).join(_nearest_schools(fitted)).reset_index()


@once
def machine_abilities(fitted: Fitted) -> pd.DataFrame:
    """One row for each machine and class; `Analysis.machine_abilities` describes the columns.

    They are counted as people's are: an answer is a yes to one candidate and a no to its rivals,
    and each candidate is true or false in proportion to its probability. Ratings have no classes.
    """
    fitted = people_only(fitted)
    rows = matched(fitted).iloc[: 0 if fitted.corpus.kind.scale else None]
    votes = (_option_votes if fitted.corpus.kind.by_option else _candidate_votes)(fitted, rows)
    true, yes = votes["probability"], votes["yes"]
    counts = {"sensitivity": true * yes, "sensitivity_n": true}
    counts |= {"specificity": (1 - true) * ~yes, "specificity_n": 1 - true}
    table = pd.DataFrame(counts).groupby([votes["machine"], votes["class"]]).sum()
    for measure in MEASURES:
        trials = table[f"{measure}_n"]
        table[measure] = (table[measure] / trials).where(trials >= FEWEST_DECISIONS)
    return table.reset_index()


def _candidate_votes(fitted: Fitted, rows: pd.DataFrame) -> pd.DataFrame:
    """A machine's yes or no on each distinct meaning among its items' candidates."""
    candidates = fitted.encoding.decisions.candidates
    candidate, bounds = expand_runs(candidates.bounds, rows["slot"].to_numpy())
    row = np.repeat(np.arange(len(rows)), np.diff(bounds))
    meaning = candidate_meanings(fitted)[0][candidate]
    offered = pd.DataFrame(
        {
            "row": row,
            "meaning": meaning,
            "class": fitted.encoding.classes[candidates.kind[candidate]],
            "probability": fitted.estimate.chances.probability[candidate],
        }
    ).sort_values("probability", ascending=False)
    # An answer that no person proposed is one more candidate, and a false one.
    own = pd.DataFrame({"row": np.arange(len(rows)), "meaning": rows["meaning"].array})
    own["class"] = fitted.corpus.kind.classes_of(pd.Index(rows["answer"]))
    own = own[own["class"].isin(fitted.encoding.classes)].assign(probability=0.0)
    votes = pd.concat([offered, own], ignore_index=True).drop_duplicates(["row", "meaning"])
    given = rows.take(votes["row"].to_numpy())
    return votes.assign(
        machine=given["machine"].array, yes=votes["meaning"] == given["meaning"].array
    )


def _option_votes(fitted: Fitted, rows: pd.DataFrame) -> pd.DataFrame:
    """A machine's tick or lack of one for each option of its items."""
    options = fitted.encoding.classes
    return pd.DataFrame(
        {
            "machine": rows["machine"].array.repeat(len(options)),
            "class": options[np.tile(np.arange(len(options)), len(rows))],
            "probability": TickEstimate.of(fitted.estimate)
            .options.probability[rows["slot"]]
            .ravel(),
            "yes": tick_table(rows["answer"], options).ravel(),
        }
    )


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


def beside_communities(fitted: Fitted, machine: str) -> pd.DataFrame:
    """`class`, `who`, `community` and both abilities: the machine's, and then each community's.

    `who` is the name of either, and `community` is missing for the machine.
    """
    own = machine_abilities(fitted)
    own = own[own["machine"] == machine].rename(columns={"machine": "who"})
    if own.empty or not len(community_table(fitted)):
        return own[["class", "who", *MEASURES]].assign(community=np.nan)
    theirs = profiles_of(fitted, community_legend(fitted)).rename(columns={"name": "who"})
    for measure in MEASURES:  # with no evidence, a community's ability is only the prior
        theirs[measure] = theirs[measure].where(theirs[f"{measure}_n"] >= FEWEST_DECISIONS)
    table = pd.concat([own, theirs[theirs["class"].isin(own["class"])]], ignore_index=True)
    return table[["class", "who", "community", *MEASURES]].astype({"community": "Int64"})
