"""Each threshold behind a flag is taken away in turn, and someone is then misjudged."""

import numpy as np
import pytest

from cmpa_core import fit
from cmpa_core.analysis.spam import rules
from tests.analysis.corpora import corpus_of, crowd_lines


def crowd(people=20, items=60, classes=2):
    return crowd_lines({f"p{j}": 1 for j in range(people)}, items=items, classes=classes)


def answers(count, wrong, classes=2, name="x", shift=1):
    """On the first `count` items; `wrong` says which of them get another class."""
    return [f"m{i} {name} c{(i + shift * wrong(i)) % classes}" for i in range(count)]


def team_on_a_rare_class(seed):
    """Three honest people, wrong 15 to 25% of the time, on a class that 2% of the items have."""
    rng = np.random.default_rng(seed)
    return [
        f"m{i} {name} c{int((i % 50 == 0) != (rng.random() < slips))}"
        for i in range(1500)
        for name, slips in {"a": 0.15, "b": 0.15, "x": 0.25}.items()
    ]


def lopsided(share, seed=1):
    """Seven people who agree little on a rare class, and one who gives it to this share of the
    items, whichever they are."""
    rng = np.random.default_rng(seed)
    rates = [dict.fromkeys("abcdefg", 0.5 if i % 10 == 0 else 0.04) for i in range(1000)]
    return [
        f"m{i} {name} c{int(rng.random() < rate)}"
        for i, others in enumerate(rates)
        for name, rate in (others | {"x": share}).items()
    ]


def x(column, test):
    return lambda analysis: test(analysis.annotators.set_index("annotator").loc["x", column])


def listed(analysis):
    return len(analysis.lookalikes) > 0


SPAMMER, WATCHED = x("flag", "spammer".__eq__), x("flag", "watch".__eq__)
JUDGED = x("flag", "too_little_data".__ne__)
SKEWED = [f"m{i} p{j} c{int(i % 11 == 0)}" for i in range(66) for j in range(20)]
COIN = answers(20, lambda i: i % 4 < 2)
CONSTANT = [f"m{i} x c0" for i in range(60)]
TEN = crowd(6, 100, 10)

# A rule's value when taken away, the judgments, and the mistake that is then made.
CASES = {
    "FEWEST_ANSWERS": (1, crowd() + answers(9, lambda i: True), SPAMMER),
    "FULL_RECORD": (1, crowd() + COIN[:10], SPAMMER),
    "FULL_CROWD": (1, crowd(3) + COIN, SPAMMER),
    "FEWEST_RARE": (0, SKEWED + CONSTANT[1:15], JUDGED),
    "FEWEST_MISSED": (
        -1,
        SKEWED + [f"m{i} x c{int(i % 11 == 0 or i % 5 < 2)}" for i in range(1, 33)],
        x("odds", bool),
    ),
    "CROWD_ERROR": (
        1e-9,
        crowd() + [f"m{i} x c0" for i in range(60) if i % 2 == 0 or i < 10],
        JUDGED,
    ),
    "CLEARLY": (0, crowd() + answers(60, lambda i: i < 32), x("kind", "contrary".__eq__)),
    "BEYOND_LUCK": (0, crowd() + answers(60, lambda i: i < 23), x("odds", (0.0).__eq__)),
    "HONEST_SKILL": (0, crowd() + COIN, x("flag", "spammer".__ne__)),
    "SHOWN_SKILL": (np.inf, crowd(4, 900, 10) + answers(900, lambda i: i >= 240, 10), SPAMMER),
    "LOPSIDED": (
        1e9,
        crowd(20, 90, 3) + [f"m{i} x c0" for i in range(90) if i % 3 == 0 or i < 15],
        SPAMMER,
    ),
    "WEAK_CROWD": (-1, team_on_a_rare_class(seed=1), SPAMMER),
    "LEANING": (1, lopsided(0.02), SPAMMER),
    "NOTICEABLE": (0, lopsided(0.06), WATCHED),
    "GOOD_NAME": (
        1,
        crowd() + answers(40, lambda i: False) + [f"m{i} x c0 yes" for i in range(40, 60)],
        SPAMMER,
    ),
    "IN_STEP": (
        9,
        crowd(8, 200) + [line for n in "xyz" for line in answers(200, lambda i: i < 70, name=n)],
        x("flag", "ok".__ne__),
    ),
    "USEFUL": (1, crowd() + answers(60, lambda i: i < 16), WATCHED),
    "BEHIND": (9, crowd_lines(dict.fromkeys("abx", 0.45), items=600, classes=2), WATCHED),
    "HABIT": (1, crowd() + CONSTANT, x("kind", "constant".__ne__)),
    "ALWAYS": (
        0,
        crowd() + [f"m{i} x c0 {'yes' if i % 4 < 2 else 'no'}" for i in range(60)],
        x("kind", "random".__ne__),
    ),
    "FEWEST_ALIKE": (
        1,
        TEN + [line for name in "xy" for line in answers(8, lambda i: i < 4, 10, name)],
        listed,
    ),
    "LEAST_OVERLAP": (
        0,
        TEN
        + answers(20, lambda i: i < 10, 10)
        + answers(10, lambda i: i < 6, 10, "y")
        + answers(20, lambda i: False, 10, "y")[10:],
        listed,
    ),
    "COPIED": (
        1 - 1e-15,
        TEN + answers(20, lambda i: i < 10, 10) + answers(20, lambda i: 1 < i < 10, 10, "y"),
        lambda analysis: not listed(analysis),
    ),
    "PAIR_ODDS": (
        1e-300,
        crowd(6, 12) + answers(12, lambda i: i < 7) + answers(12, lambda i: 1 < i < 9, name="y"),
        listed,
    ),
}


@pytest.mark.parametrize("rule", CASES)
def test_without_a_rule_someone_is_misjudged(rule, monkeypatch):
    taken_away, lines, misjudged = CASES[rule]
    corpus = corpus_of(*lines)
    assert not misjudged(fit(corpus, model="mpa"))
    monkeypatch.setattr(rules, rule, taken_away)
    assert misjudged(fit(corpus, model="mpa"))


def test_a_reason_counts_misses_where_two_shares_would_look_alike():
    lines = [f"m{i} p{j} c{int(i % 30 == 0)}" for i in range(900) for j in range(5)]
    people = fit(corpus_of(*lines, *(f"m{i} x c0" for i in range(900))), model="mpa").annotators
    assert people["flag"].iloc[-1] == "spammer"
    assert people["reason"].iloc[-1].startswith("missed 30 of the 30 items")


def test_every_rule_has_a_case():
    tested_elsewhere = {
        "FAST",
        "ODDS_NEEDED",
        "DEFAULT_STRICTNESS",
        "_PURPOSES",
    }  # speed, strictness
    assert {name for name in vars(rules) if name.isupper()} == set(CASES) | tested_elsewhere
