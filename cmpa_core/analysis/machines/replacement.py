"""Can a machine replace an annotator? The alternative annotator test.

Calderon, Reichart and Dror (2025), "The Alternative Annotator Test for LLM-as-a-Judge". Each person
is left out in turn. On each of their items, they and the machine are scored against the other
people, and a side wins if its score is at least the other's. A one-sided t-test asks whether the
mean of (person wins − machine wins) is below ε, the allowance for a machine being cheaper.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from cmpa_core.analysis.agreement.annotations import annotation_rows
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.machines.matching import meanings, people_only
from cmpa_core.analysis.wording import counted, short_ids
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.core.memo import once
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.model.arrays import Flags, Floats

DEFAULT_EPSILON = 0.1
"""The authors' allowance for crowd workers, and the strictest that they suggest."""
FEWEST_ITEMS = 30
"""A person is tested on this many shared items or more, which a t-test needs."""
FEWEST_PEOPLE = 3
"""With two people, "the others" are one person, whose slips would decide."""
PASSING_RATE = 0.5
HEADINGS = {"winning_rate": "People it can replace", "advantage": "As good as a person"}
MEANINGS = {
    "winning_rate": (
        "The share of the tested people whom it can stand in for (the test's winning rate). It "
        "passes at 50%."
    ),
    "advantage": (
        "Each person is left out in turn. This is how often the machine agrees with the rest at "
        "least as well as that person does (the test's advantage). Use it to rank machines."
    ),
}
TERMS = {HEADINGS[column]: meaning for column, meaning in MEANINGS.items()}
EPSILON = (
    "How much more often a person may win, since a machine is cheaper. The test's authors suggest "
    "0.1 for crowd workers, 0.15 for skilled annotators and 0.2 for experts."
)
_FALSE_DISCOVERIES = 0.05
_ROUNDING = 1e-10  # two scores that differ by a smaller share are tied


@dataclass(frozen=True, eq=False)
class Comparison(OwnCopies):
    """The result of `compare`.

    Attributes:
        epsilon: The allowance that was used.
        machines: A row for each, the highest advantage first: `machine`, `winning_rate`,
            `advantage`, `passes`, the `people` tested, how many of them it has `beaten`, and the
            `items` that it shares with two or more people. With too few people, the winning rate
            and `passes` are missing; `people_needed` says how many more must be tested, and
            `items_needed` how many more shared items the nearest of them need in all.
        people: A row for each machine and tested person: `machine`, `annotator`, `items`, the
            shares `machine_wins` and `person_wins` (a tie counts for both), `p_value` and `beaten`.
    """

    epsilon: float
    machines: pd.DataFrame = field(repr=False)
    people: pd.DataFrame = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """Summarise the comparison, ready for JSON.

        Returns:
            `epsilon`, and under `machines` the rows of that table, with None for what is missing.
        """
        rows = self.machines.astype(object).where(self.machines.notna(), None)
        return {"epsilon": self.epsilon, "machines": rows.to_dict("records")}


def check_can_compare(corpus: Corpus, epsilon: float) -> None:
    """Refuse an allowance that is no share, and a corpus without a machine."""
    if not 0 <= epsilon <= 1:
        raise InputError(f"Epsilon is {epsilon}.", "Give a number from 0 to 1, such as 0.1.")
    if not corpus.machine_names:
        remedy = "Add their labels with --machines FILE, or name one with --mark-machine ID."
        raise InputError("There is no machine to compare.", remedy)


def compare_fit(fitted: Fitted, epsilon: float = DEFAULT_EPSILON) -> Comparison:
    """`compare` for a fit, whose duels are kept so that trying another allowance is quick."""
    check_can_compare(fitted.corpus, epsilon)
    return decide(_fitted_duels(people_only(fitted)), epsilon)


def decide(duels: Mapping[str, pd.DataFrame], epsilon: float) -> Comparison:
    """Test each machine on its duels."""
    tested = {name: _tested(rows, epsilon) for name, rows in duels.items()}
    table = pd.DataFrame([{"machine": n, **_verdict(duels[n], tested[n])} for n in duels])
    table = table.astype({"passes": "boolean"})
    table = table.sort_values("advantage", ascending=False, kind="stable", ignore_index=True)
    people = pd.concat(tested, names=["machine", "annotator"]).reset_index()
    return Comparison(float(epsilon), table, people)


@once
def _fitted_duels(fitted: Fitted) -> dict[str, pd.DataFrame]:
    return duels_in(fitted.corpus, fitted.settings, lambda rows: meanings(fitted, rows))


def duels_in(
    corpus: Corpus, settings: Settings, meanings_of: Callable[[pd.DataFrame], pd.Index]
) -> dict[str, pd.DataFrame]:
    """For each machine, a row for each answer of a person: `annotator`, `item`, and who wins."""
    people = corpus.judgments[["annotator", "item", "label"]]
    people = people.take(annotation_rows(corpus, settings)[0])
    people = people[~people["annotator"].isin(_machines_among(people, corpus.machines))]
    people = people[people["item"].duplicated(keep=False)].reset_index(drop=True)
    machines = corpus.machines[corpus.machines["item"].isin(people["item"])]
    both = pd.concat(
        [rows[["item", "label"]].astype({"label": "str"}) for rows in (people, machines)]
    )
    code, labels = pd.factorize(meanings_of(both), sort=True)
    distance = corpus.kind.distance(pd.Index(labels), np.bincount(code))

    # Each label's summed distance to the people's answers on its item. Machines have no weight.
    width, split = max(len(labels), 1), len(people)
    cells, cell = np.unique(both["item"].to_numpy(np.int64) * width + code, return_inverse=True)
    votes = np.bincount(cell[:split], minlength=len(cells)).astype(np.float64)
    apart = distance.totals(cells // width, cells % width, votes)[cell] if split else np.empty(0)
    duels = {}
    for name in corpus.machine_names:
        own = np.flatnonzero(machines["machine"] == name)
        place = pd.Index(machines["item"].take(own)).get_indexer(pd.Index(people["item"]))
        person = np.flatnonzero(place >= 0)
        machine = split + own[place[person]]
        lead = apart[person] - (apart[machine] - distance.between(code[machine], code[person]))
        slack = _ROUNDING * (apart[person] + apart[machine])
        duels[name] = people.take(person).assign(
            machine_wins=lead >= -slack, person_wins=lead <= slack
        )
    return duels


def _machines_among(people: pd.DataFrame, machines: pd.DataFrame) -> pd.Index:
    """The annotators who have a machine's name and its labels, and so are that machine.

    Left among the people, they would let it win by agreeing with itself.
    """
    namesakes = people[people["annotator"].isin(machines["machine"].unique())]
    pairs = namesakes.astype({"annotator": "str", "label": "str"}).merge(
        machines, left_on=["annotator", "item"], right_on=["machine", "item"]
    )
    same = (pairs["label_x"] == pairs["label_y"]).groupby(pairs["annotator"]).all()
    return same.index[same]


def _tested(duels: pd.DataFrame, epsilon: float) -> pd.DataFrame:
    """A row for each person with enough items, by annotator."""
    margin = duels["person_wins"].astype(float) - duels["machine_wins"]
    table = (
        duels.assign(margin=margin, annotator=duels["annotator"].astype("str"))
        .groupby("annotator")
        .agg(
            items=("item", "size"),
            machine_wins=("machine_wins", "mean"),
            person_wins=("person_wins", "mean"),
            mean=("margin", "mean"),
            error=("margin", "sem"),
        )
    )
    table = table[table["items"] >= FEWEST_ITEMS]
    # Where every item ends alike, t is infinite, or undefined if the margin is exactly ε.
    t = ((table["mean"] - epsilon) / table["error"]).to_numpy(np.float64)
    p_value = np.nan_to_num(stdtr(table["items"].to_numpy(np.float64) - 1, t), nan=1.0)
    return table.drop(columns=["mean", "error"]).assign(
        p_value=p_value, beaten=_discoveries(p_value)
    )


def _discoveries(p_values: Floats) -> Flags:
    """The tests that hold after Benjamini-Yekutieli correction, which allows for dependence."""
    from scipy.stats import false_discovery_control  # slow to import

    if not len(p_values):
        return np.zeros(0, bool)
    return np.asarray(false_discovery_control(p_values, method="by") <= _FALSE_DISCOVERIES)


def _verdict(duels: pd.DataFrame, tested: pd.DataFrame) -> dict[str, Any]:
    lacking = max(FEWEST_PEOPLE - len(tested), 0)
    busiest = duels["annotator"].value_counts().head(FEWEST_PEOPLE).clip(upper=FEWEST_ITEMS)
    rate = np.nan if lacking else tested["beaten"].mean()
    return {
        "winning_rate": rate,
        "advantage": tested["machine_wins"].mean(),
        "passes": None if lacking else bool(rate >= PASSING_RATE),
        "people": len(tested),
        "beaten": int(tested["beaten"].sum()),
        "items": duels["item"].nunique(),
        "people_needed": lacking,
        "items_needed": FEWEST_PEOPLE * FEWEST_ITEMS - int(busiest.sum()),
    }


def comparison_finding(found: Comparison, noun: str) -> Finding:
    """The answer for all the machines, in a sentence or two."""
    rows = found.machines.to_dict("records")
    judged = found.machines[found.machines["passes"].notna()]
    if len(rows) == 1 or judged.empty:
        return verdict_finding(rows[0], found.epsilon, noun)
    passing = int(judged["passes"].sum())
    best = next(row for row in judged.to_dict("records") if row["passes"] or not passing)
    who = f"{passing} of the {len(rows)} machines can"
    if not passing:
        who = "No machine passes the test to"
    elif passing == len(rows):
        who = "Both machines can" if passing == 2 else f"All {passing} machines can"
    text = (
        f"{who} replace an annotator, with an allowance of {found.epsilon:g}. The "
        f"{'best' if passing else 'nearest'} is {best['machine']}: {_figures(best)}."
    )
    if unjudged := len(rows) - len(judged):
        text += f" There is too little to judge {counted(unjudged, 'machine')} by."
    return Finding("machine_passes" if passing else "machine_fails", text)


def verdict_finding(row: Mapping[Any, Any], epsilon: float, noun: str) -> Finding:
    """The answer for one row of `Comparison.machines`."""
    if pd.isna(row["passes"]):
        people = counted(row["people_needed"], "more such person", "more such people")
        return Finding(
            "too_few_to_test_machine",
            f"There is no verdict on {row['machine']} yet. The test needs {FEWEST_PEOPLE} people "
            f"who each share {FEWEST_ITEMS} {noun}s with it and with another person, and has "
            f"{row['people']}. That takes {people}, "
            f"and at least {counted(row['items_needed'], 'more answer')} on shared {noun}s.",
        )
    answer = "can" if row["passes"] else "does not pass the test to"
    return Finding(
        "machine_passes" if row["passes"] else "machine_fails",
        f"The machine {row['machine']} {answer} replace an annotator, with an allowance of "
        f"{epsilon:g}: {_figures(row)}.",
    )


def _figures(row: Mapping[Any, Any]) -> str:
    return (
        f"its winning rate is {row['winning_rate']:.0%} ({row['beaten']:,} of "
        f"{row['people']:,} people), and it does at least as well as a person on "
        f"{row['advantage']:.0%} of the answers"
    )


def people_in_words(found: Comparison, machine: str) -> pd.DataFrame:
    """One machine's rows of `Comparison.people`, with `short` ids; the busiest first."""
    rows = found.people[found.people["machine"] == machine]
    rows = rows.assign(short=short_ids(pd.Index(rows["annotator"])))
    return rows.sort_values("items", ascending=False, kind="stable")


def verdicts_in_words(found: Comparison) -> pd.DataFrame:
    """`Comparison.machines` with each `verdict` as a word."""
    words = found.machines["passes"].map({True: "Passes", False: "Does not pass"})
    return found.machines.assign(verdict=words.astype("str").fillna("Too few to tell"))
