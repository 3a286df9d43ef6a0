"""The reason for each annotator's flag, as a phrase that can follow their name."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools.membership import school_of, search_of
from cmpa_core.analysis.schools.standing import standing_of
from cmpa_core.analysis.spam import rules
from cmpa_core.analysis.spam.colleagues import sole_partner
from cmpa_core.analysis.spam.speed import speed_of
from cmpa_core.analysis.wording import noun
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.decline import decline_of
from cmpa_core.kinds.candidates.leave_one_out import answers_of, validations_of
from cmpa_core.kinds.candidates.records import (
    Record,
    annotation_record,
    habits_of,
    validation_record,
)
from cmpa_core.model.arrays import Flags, Floats, ratio

KIND_NAMES = {
    "constant": "Mostly one answer",
    "random": "Random",
    "contrary": "Contrary",
    "nearest": "Nearest antecedent",
    "agrees_always": "Always agrees",
    "rejects_always": "Always disagrees",
    "ticks_everything": "Ticks everything",
    "ticks_nothing": "Ticks nothing",
    "same_option": "Always the same option",
    "went_bad": "Went bad",
    "weak": "Weak",
    "school_or_ring": "School or ring",
}
VALIDATION_KINDS = ("agrees_always", "rejects_always")


def odds_in_words(odds: float) -> str:
    score = "over a million" if odds > 1e6 else f"about {float(f'{odds:.2g}'):,g}"
    return (
        f"The evidence score is {score}: how many times likelier their answers are from a "
        "spammer than from an honest annotator, reduced to give them the benefit of the doubt. "
        "It is not a probability."
    )


def reasons_for(
    fitted: Fitted, kinds: NDArray[np.str_], on_validations: Flags, unclear: Flags
) -> list[str]:
    """A reason for each annotator, from their kind, from which judgments decided it, and from
    whether their agreement is too unclear to go by."""
    speed, record, paired = speed_of(fitted), annotation_record(fitted), sole_partner(fitted) >= 0
    nouns = f"{noun(fitted.corpus)}s"
    school, outvoted = school_of(fitted) + 1, standing_of(fitted).outvoted
    reasons = []
    for j, kind in enumerate(kinds.tolist()):
        if paired[j] and record.count[j] and not on_validations[j]:
            reason = _of_pair(fitted, j, kind, nouns)
        elif kind == "went_bad":
            reason = decline_in_words(fitted, j)
        elif on_validations[j]:
            reason = _of_validations(fitted, j, kind)
        else:
            reason = _of_annotations(fitted, record, j, kind, nouns)
        if paired[j]:
            reason += "; where two people disagree, the data cannot say which is wrong"
        elif unclear[j] and record.count[j] >= rules.FEWEST_ANSWERS and not record.narrow[j]:
            reason += "; too little agreement to tell whose answers are at fault"
        if kind == "school_or_ring":
            reason += (
                "; is one of a group who agree with each other against the rest, and the data "
                "cannot tell whether they are a school of thought or copy one source"
            )
        elif kind and search_of(fitted).copies[j]:
            reason += (
                "; is one of a group whose answers are nearly identical and unrelated to the "
                "rest, like accounts that copy one source"
            )
        if outvoted[j]:
            reason += f"; is in school {school[j]}, whose view does not count against them"
        if kind and speed.fast[j]:
            reason += (
                f"; took {speed.seconds[j]:.3g} s an answer, where {speed.typical:.3g} s is usual"
            )
        reasons.append(reason)
    return reasons


def _of_pair(fitted: Fitted, j: int, kind: str, nouns: str) -> str:
    same, shared = _matches(fitted)[:, j]
    if not shared:
        return "was checked by one other person's validations only"
    said = f"gave the same answer as the one other annotator on {same / shared:.0%} of "
    said += f"{shared:,.0f} {nouns}"
    return said + ", and never varied it" * (kind == "weak")


@once
def _matches(fitted: Fitted) -> Floats:
    """2 × J: on markables with two annotations, how many are the same, and how many there are."""
    answers = answers_of(fitted)
    two = (np.bincount(answers.slot)[answers.slot] == 2) & answers.checked
    same = two & (np.bincount(answers.candidate)[answers.candidate] == 2)
    return np.array([answers.per_annotator(same), answers.per_annotator(two)])


def _of_annotations(fitted: Fitted, record: Record, j: int, kind: str, nouns: str) -> str:
    count, share, classes = record.count[j], record.share[j], fitted.encoding.classes
    if count == 0:
        return f"gave no annotation on {nouns} that someone else judged"
    if count < rules.FEWEST_ANSWERS:
        return f"gave only {count:.0f} of the {rules.FEWEST_ANSWERS} answers needed to tell"
    if record.narrow[j]:
        return (
            f"judged {count:,.0f} {nouns} that nearly all have the same label, so their skill "
            "cannot be measured"
        )
    if kind in ("constant", "nearest") or (
        kind == "weak" and share > max(rules.HABIT, _others_on_favourite(fitted)[j] + 0.05)
    ):
        favourite, others = record.favourite[j], _others_on_favourite(fitted)[j]
        nearest = favourite == len(classes)
        did = "chose the nearest antecedent" if nearest else f"answered {classes[favourite]}"
        beside = f"others did on {others:.0%} of the same ones"
        if np.isnan(others):
            beside = f"validators confirmed {record.agreement[j]:.0%} of those answers"
        return f"{did} on {share:.0%} of {count:,.0f} {nouns}; {beside}"
    return (
        f"agreed with the others on {'only ' * (kind == 'contrary')}{record.agreement[j]:.0%} of "
        f"{count:,.0f} {nouns}; chance alone would give {record.chance[j]:.0%}"
    )


def _of_validations(fitted: Fitted, j: int, kind: str) -> str:
    record = validation_record(fitted)
    shown = f"{record.count[j]:,.0f} labels shown for validation"
    if kind in VALIDATION_KINDS:
        did = "agreed with" if kind == "agrees_always" else "disagreed with"
        wrong = f"{_favourite_wrong(fitted)[j]:.0%} of those"
        others = f"{wrong} wrong" if kind == "agrees_always" else f"{wrong} right"
        return (
            f"{did} {record.share[j]:.0%} of {shown}; the other annotators' judgments make {others}"
        )
    return (
        f"judged {record.agreement[j]:.0%} of {shown} as the others do; "
        f"chance alone would give {record.chance[j]:.0%}"
    )


def decline_in_words(fitted: Fitted, j: int) -> str:
    decline = decline_of(fitted)
    (before, after), (good, bad) = decline.count[j], decline.agreement[j]
    since = pd.Timestamp(decline.since[j])
    return (
        f"agreed with the others on {good:.0%} of {before:,.0f} {noun(fitted.corpus)}s until "
        f"{since.day} {since:%B %Y}, and on {bad:.0%} of {after:,.0f} from then on"
    )


@once
def _others_on_favourite(fitted: Fitted) -> Floats:
    """(J,) how often others, on the same markables, gave each annotator's favourite answer."""
    answers, record, habit = answers_of(fitted), annotation_record(fitted), habits_of(fitted)
    own = np.flatnonzero(((record.share > rules.HABIT) & record.telling)[answers.annotator])
    owner, slot = answers.annotator[own], answers.slot[own]
    favourite, weight, checked = record.favourite[owner], answers.weight[own], answers.checked[own]
    cells = np.ones(len(habit)), (answers.slot, habit)
    given = csr_array(cells, shape=(len(fitted.encoding.items), record.choices + 1))
    alike = given[slot, favourite] if len(own) else np.zeros(0)
    theirs = alike * weight - (habit[own] == favourite) * checked
    everyone = np.bincount(answers.slot)[slot] * weight - checked
    return ratio(
        *(
            np.abs(np.bincount(owner, side, answers.n_annotators).round())
            for side in (theirs, everyone)
        )
    )


@once
def _favourite_wrong(fitted: Fitted) -> Floats:
    """(J,) how often each annotator's commoner answer to a validation was wrong."""
    checks = validations_of(fitted)
    agree = fitted.encoding.decisions.votes.agree[checks.vote]
    weight = checks.weight * (agree == validation_record(fitted).favourite[checks.annotator])
    return 1 - ratio(checks.per_annotator(checks.right * weight), checks.per_annotator(weight))
