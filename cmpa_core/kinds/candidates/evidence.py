"""The evidence on annotators who choose one label: from their annotations, their validations, and
any fall in their work."""

import numpy as np

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.analysis.schools.membership import school_of, search_of, standing_of
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.flags import Evidence, Flagged, Names, Suspicion
from cmpa_core.kinds.candidates.colleagues import (
    as_chance,
    as_witnessed,
    behind,
    colleagues_informedness,
    crowd_agrees,
    sole_partner,
)
from cmpa_core.kinds.candidates.decline import Decline
from cmpa_core.kinds.candidates.reasons import Reasons
from cmpa_core.kinds.candidates.records import Record, Records
from cmpa_core.model.arrays import Flags, Floats


def evidence_on(estimate: Estimate, records: Records, decline: Decline) -> Evidence:
    """Weigh three suspicions: that someone went bad, ignores the items, or stamps validations."""
    answers, checks = records.of_annotations, records.of_validations
    by_checks = ~answers.telling & checks.telling
    paired = sole_partner(estimate) >= 0
    witnessed = ~paired & (crowd_agrees(answers) | crowd_agrees(checks))
    suspicions = np.array([decline.log_odds, answers.log_odds, _stamping_log_odds(answers, checks)])
    went_bad, ignores, stamps = suspicions = as_witnessed(suspicions, witnessed)
    unsuspected = suspicions.max(axis=0) <= 0
    usual = colleagues_informedness(estimate, answers, answers.telling & unsuspected)
    following, outvoted = standing_of(estimate)
    excused = outvoted & (following >= rules.IN_STEP)
    words = Reasons(estimate, records, decline)
    like_others, leans = _leanings(answers, words.others_on_favourite, usual)
    ignores[_like_weak_crowd(answers, usual) | excused | like_others | leans] = -np.inf
    went_bad[excused & _turned_together(estimate, went_bad > 0)] = -np.inf
    # A group that may be a school is not convicted of guessing, but a person should look at it.
    unsettled = search_of(estimate).unsettled & (answers.share <= rules.HABIT)

    informedness = np.where(by_checks, checks.informedness, answers.informedness)
    telling = answers.telling | checks.telling
    poor = ~(informedness >= rules.USEFUL) & ~excused
    usual_checks = colleagues_informedness(estimate, checks, checks.telling & unsuspected)
    lagging = np.where(by_checks, _behind(checks, usual_checks), _behind(answers, usual))
    weak = telling & witnessed & poor & lagging & ~like_others
    # In a pair, flag for watching anyone who never varies their answer, even though their partner
    # may be the one who is wrong.
    weak |= paired & _never_varies(estimate, answers)
    unclear = poor & (~witnessed | np.where(by_checks, as_chance(checks), as_chance(answers)))

    def reasons(flagged: Flagged) -> list[str]:
        on_checks = by_checks | (flagged.convicted["stamps"] & ~flagged.convicted["ignores"])
        return words.of(flagged.kind, on_checks, unclear & (flagged.kind == ""))

    return Evidence(
        suspicions={
            "went_bad": Suspicion(went_bad, "went_bad"),
            "ignores": Suspicion(
                ignores, _annotation_kind(answers), watch=True, inconclusive=unsettled
            ),
            "stamps": Suspicion(stamps, _validation_kind(checks)),
        },
        informedness=informedness,
        telling=telling & ~unclear,
        weak=weak,
        weak_kind=np.where(unsettled & ~by_checks, "school_or_ring", "weak"),
        reasons=reasons,
    )


def _stamping_log_odds(answers: Record, checks: Record) -> Floats:
    """Poor validations make no spammer of an annotator, unless nearly all give the same answer."""
    credit = np.log(rules.GOOD_NAME) * (answers.telling & (answers.informedness >= rules.USEFUL))
    tested = (checks.share >= rules.ALWAYS) | (answers.count == 0)
    return np.where(tested, checks.log_odds - credit, -np.inf)


def _behind(record: Record, usual: Floats, errors: float = 0.5) -> Flags:
    return behind(record, usual, errors) & ~record.may_over_report


def _turned_together(estimate: Estimate, declined: Flags) -> Flags:
    """Whose school mostly `declined` too, because it met the disputed items late."""
    school = school_of(estimate) + 1
    together: Flags = (2 * np.bincount(school, declined) > np.bincount(school))[school]
    return together


def _like_weak_crowd(record: Record, usual: Floats) -> Flags:
    """Which annotators are mostly right, and not clearly worse than colleagues whose own `usual`
    informedness is low."""
    mostly_right = record.agreement > 0.5 + rules.CLEARLY * record.error
    like: Flags = (usual < rules.WEAK_CROWD) & mostly_right & ~_behind(record, usual, rules.CLEARLY)
    return like


def _leanings(record: Record, others: Floats, usual: Floats) -> tuple[Flags, Flags]:
    """Who gives their favourite answer about as often as the `others` do, and who only leans
    further than they do. Both hold only where those agree too little to show anyone wrong."""
    lopsided = (others > rules.HABIT) & (usual < rules.USEFUL)
    leans = 1 - record.share > rules.LEANING * (1 - others)
    return lopsided & (np.abs(record.share - others) < rules.NOTICEABLE), lopsided & leans


def _never_varies(estimate: Estimate, record: Record) -> Flags:
    """Which annotators always gave the same answer over a long record, while their partner varied
    theirs."""
    varied = record.share[sole_partner(estimate)] <= rules.HABIT
    never: Flags = (record.count >= rules.FULL_RECORD) & np.isclose(record.share, 1) & varied
    return never


def _annotation_kind(record: Record) -> Names:
    """The kind of spammer that each annotator would be, if flagged for their annotations."""
    contrary = record.agreement < record.chance - rules.CLEARLY * record.error - 1e-9
    habitual = record.share > rules.HABIT
    return np.select(
        [contrary, habitual & record.nearest, habitual],
        ["contrary", "nearest", "constant"],
        "random",
    )


def _validation_kind(record: Record) -> Names:
    """The same, if flagged for their validations."""
    cases = [~(record.share >= rules.ALWAYS), record.favourite == 1]
    return np.select(cases, ["random", "agrees_always"], "rejects_always")
