"""Deciding each annotator's flag, and which kind of spammer they are, from the evidence."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.membership import school_of, search_of
from cmpa_core.analysis.schools.standing import standing_of
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.colleagues import colleagues_informedness, crowd_agrees, sole_partner
from cmpa_core.analysis.spam.reasons import reasons_for
from cmpa_core.analysis.spam.rules import Strictness, odds_needed
from cmpa_core.analysis.spam.speed import speed_of
from cmpa_core.kinds.candidates.decline import decline_of
from cmpa_core.kinds.candidates.records import Record, annotation_record, validation_record
from cmpa_core.model.arrays import Flags, Floats, ratio

_LONGEST_ODDS = 1e9


def flag_table(fitted: Fitted, strictness: Strictness) -> pd.DataFrame:
    """One row an annotator, in the model's order; the API page describes the columns."""
    needed = np.log(odds_needed(strictness))
    answers, checks = annotation_record(fitted), validation_record(fitted)
    by_checks = ~answers.telling & checks.telling
    # Poor validations do not make a spammer of a good annotator, unless they nearly all give the
    # same answer.
    stamping = checks.share >= rules.ALWAYS
    credit = np.log(rules.GOOD_NAME) * (answers.telling & (answers.informedness >= rules.USEFUL))
    suspicions = np.array(
        [
            decline_of(fitted).log_odds,
            answers.log_odds,
            np.where(stamping | (answers.count == 0), checks.log_odds - credit, -np.inf),
        ]
    )
    paired = sole_partner(fitted) >= 0
    witnessed = ~paired & (crowd_agrees(answers) | crowd_agrees(checks))
    suspicions -= 2 * np.log(max(rules.FULL_CROWD / len(paired), 1))
    suspicions[:, ~witnessed] = -np.inf
    unsuspected = suspicions.max(axis=0) <= 0
    usual = colleagues_informedness(fitted, answers, answers.telling & unsuspected)
    suspicions[1, _like_weak_crowd(answers, usual)] = -np.inf
    following, outvoted = standing_of(fitted)
    excused = outvoted & (following >= rules.IN_STEP)
    suspicions[1, excused] = -np.inf
    suspicions[0, excused & _turned_together(fitted, suspicions[0] > 0)] = -np.inf
    # A group that may be a school is not convicted of guessing, but a person should look at it.
    unsettled = search_of(fitted).unsettled & (answers.share <= rules.HABIT)
    suspicions[1, unsettled] = np.minimum(suspicions[1, unsettled], needed)
    went_bad, ignores, stamps = suspicions > needed
    spammer = went_bad | ignores | stamps
    validation_kind = np.select(
        [~stamping, checks.favourite == 1], ["random", "agrees_always"], "rejects_always"
    )
    informedness = np.where(by_checks, checks.informedness, answers.informedness)
    telling = answers.telling | checks.telling
    poor = ~(informedness >= rules.USEFUL)
    usual_checks = colleagues_informedness(fitted, checks, checks.telling & unsuspected)
    behind = np.where(by_checks, _behind(checks, usual_checks), _behind(answers, usual))
    weak = telling & witnessed & ((poor & behind) | (suspicions[1] > 0))
    weak &= ~excused
    # In a pair, flag for watching anyone who never varies their answer, even though their partner
    # may be the one who is wrong.
    weak |= paired & _never_varies(fitted, answers)
    unclear = poor & (~witnessed | np.where(by_checks, _as_chance(checks), _as_chance(answers)))
    unclear &= ~excused
    unproven = ~telling | unclear
    kind = np.select(
        [went_bad, ignores, stamps, weak & unsettled & ~by_checks, weak],
        ["went_bad", _annotation_kind(fitted), validation_kind, "school_or_ring", "weak"],
        "",
    )
    flag = np.select([spammer, weak, unproven], ["spammer", "watch", "too_little_data"], "ok")
    on_checks = by_checks | (stamps & ~ignores)
    return pd.DataFrame(
        {
            "informedness": informedness,
            "flag": flag,
            "reason": reasons_for(fitted, kind, on_checks, unclear & (kind == "")),
            "kind": kind,
            "odds": np.exp(np.minimum(suspicions.max(axis=0), np.log(_LONGEST_ODDS))),
            "fast": speed_of(fitted).fast,
        }
    )


def _turned_together(fitted: Fitted, declined: Flags) -> Flags:
    """Whose school mostly `declined` too, because it met the disputed items late."""
    school = school_of(fitted) + 1
    together: Flags = (2 * np.bincount(school, declined) > np.bincount(school))[school]
    return together


def _as_chance(record: Record) -> Flags:
    """Which annotators' agreement is not clearly above chance."""
    unclear: Flags = ~(record.agreement > record.chance + rules.CLEARLY * record.error)
    return unclear


def _behind(record: Record, usual: Floats, errors: float = 0.5) -> Flags:
    """Which annotators' informedness is below the `usual` of their colleagues by this many standard
    `errors`."""
    bar = np.where(np.isnan(usual), rules.USEFUL, rules.BEHIND * usual)
    behind: Flags = record.informedness + errors * ratio(record.error, record.room) < bar
    return behind & ~record.may_over_report


def _like_weak_crowd(record: Record, usual: Floats) -> Flags:
    """Which annotators are mostly right, and not clearly worse than colleagues whose own `usual`
    informedness is low."""
    mostly_right = record.agreement > 0.5 + rules.CLEARLY * record.error
    like: Flags = (usual < rules.WEAK_CROWD) & mostly_right & ~_behind(record, usual, rules.CLEARLY)
    return like


def _never_varies(fitted: Fitted, record: Record) -> Flags:
    """Which annotators always gave the same answer over a long record, while their partner varied
    theirs."""
    varied = record.share[sole_partner(fitted)] <= rules.HABIT
    never: Flags = (record.count >= rules.FULL_RECORD) & np.isclose(record.share, 1) & varied
    return never


def _annotation_kind(fitted: Fitted) -> NDArray[np.str_]:
    """The kind of spammer that each annotator would be, if flagged for their annotations."""
    record = annotation_record(fitted)
    contrary = record.agreement < record.chance - rules.CLEARLY * record.error - 1e-9
    habitual = record.share > rules.HABIT
    return np.select(
        [contrary, habitual & record.nearest, habitual],
        ["contrary", "nearest", "constant"],
        "random",
    )
