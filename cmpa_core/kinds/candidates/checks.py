"""Warnings that a fit may have gone wrong. None of these checks needs gold."""

import numpy as np

from cmpa_core.analysis.communities import class_weights
from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.labels import label_table, winners
from cmpa_core.analysis.schools.wording import schools_finding, whom_labels_follow
from cmpa_core.analysis.spam.colleagues import crowd_agrees
from cmpa_core.analysis.wording import counted, kind_caveats, noun
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.records import annotation_record
from cmpa_core.kinds.classes.model.fit import SMALL_CAMP
from cmpa_core.kinds.ticks.options import option_decisions, options_of
from cmpa_core.model.arrays import Ints
from cmpa_core.model.procedure import Procedure
from cmpa_core.variants import scale_variant

# A clear majority, of at least three answers; two against one is often rightly overturned.
_CLEAR = 3 / 4
_MANY_OVERTURNED = 0.1  # of the clear majorities
_FEWEST_TO_TELL = 5  # fewer markables than this are not a pattern
_MANY_MISSED = 0.4  # of the controls; on two classes, guessing misses half
_NEARLY_ALL = 0.9  # of the labels
# Warn if the other classes keep under this share of the items where they have the majority.
_DWINDLED = 1 / 4
# Warn if the model would give the rare classes this many times the items that the votes give them.
_MORE_RARE = 4 / 3
_CONTRARY = -0.15  # informedness; random answers stray less far from 0
_THIN = 1 / 2  # below this trust, the votes weigh more than the model
_ENOUGH_CONTROLS = 20  # as many as overturn a ring in the robustness benchmark
_FEW_ANSWERS = 10  # for each person; on simulated ticks, MPA falls behind the votes from here down

_NAMES = {
    Procedure.PUBLISHED: "As published",
    Procedure.READINGS: "Independent readings",
    Procedure.OPTIONS: "A yes or no on each option",
    Procedure.RATINGS: "Ratings",
    Procedure.PLAIN_MEAN: "Plain mean",
    Procedure.ONE_CLASS: "One class",
    Procedure.CLASSES: "Skills and habits",
}


def procedure_used(fitted: Fitted) -> dict[str, str]:
    """The `name` of the procedure, and the `reason` for it and for each safeguard that acted."""
    procedure, posterior = fitted.encoding.procedure, fitted.posterior
    reasons = [procedure.value.format(model=fitted.model)]
    if posterior.subtypes:
        reasons.append(
            "Some annotators make the same mistakes, so their agreeing adds little evidence."
        )
    if posterior.safeguards.rare_limited:
        reasons.append(
            "One class has most of the votes, and errors go together, so the number of items in "
            "other classes is kept nearer to that of the votes."
        )
    if posterior.safeguards.trust < _NEARLY_ALL:
        reasons.append(
            "The evidence on skill is limited, so a simple count of the votes gets "
            f"{1 - posterior.safeguards.trust:.0%} of the weight."
        )
    return {"name": _NAMES.get(procedure, fitted.model.heading), "reason": " ".join(reasons)}


@scale_variant("kinds.ratings.wording")
def fit_caveats(fitted: Fitted) -> list[str]:
    """What a user must know before trusting the estimates, each with what to try."""
    return [*kind_caveats(fitted.corpus), *_caveats(fitted)]


@once
def _caveats(fitted: Fitted) -> tuple[str, ...]:
    checks = (
        _unsettled,
        _little_overlap,
        _divided,
        _overruled,
        _failing,
        _one_class,
        _unclear_rarity,
        _overturned,
    )
    return tuple(filter(None, (check(fitted) for check in checks)))


def _try_controls(fitted: Fitted) -> str:
    many = "more" if len(fitted.encoding.decisions.known) >= _ENOUGH_CONTROLS else "twenty or more"
    return f"give {many} known answers as controls (--controls, or on the Data page)"


def _unsettled(fitted: Fitted) -> str:
    if fitted.posterior.converged:
        return ""
    return (
        f"The fit had not converged after {len(fitted.posterior.trace):,} sweeps; "
        "its figures may still move."
    )


def _little_overlap(fitted: Fitted) -> str:
    decisions, things = fitted.encoding.decisions, f"{noun(fitted.corpus)}s"
    thin = _thin_evidence(fitted)
    if not decisions.overlap and (thin or not len(decisions.known)):
        return (
            "Nothing was judged by more than one annotator, so abilities cannot be told from "
            "this corpus and nobody is flagged. Each label is only one person's answer. "
            f"Have three people judge some of the same {things}, or {_try_controls(fitted)}."
        )
    if decisions.votes.n_annotators == 2 and not len(decisions.known):
        return (
            "There are only two annotators. Where they disagree, the data cannot say which is "
            f"wrong, so the label is a guess. Decide those {things} yourself, have a third "
            f"person judge them, or {_try_controls(fitted)}."
        )
    if thin:
        return (
            "The annotators overlap too little, or agree too little beyond chance, to tell their "
            "abilities apart, so the labels mostly follow the plain votes. "
            f"Have three or more people judge the same {things}, or {_try_controls(fitted)}."
        )
    return ""


def _thin_evidence(fitted: Fitted) -> bool:
    """Whether there is too little evidence to tell annotators' skills apart.

    Skills fitted to pure noise can still earn some trust. So a doubtful fit is also tested as
    spammers are, by comparing each answer with the other annotators' answers alone.
    """
    trust = fitted.posterior.safeguards.trust
    if trust < _THIN or trust >= _NEARLY_ALL:
        return trust < _THIN
    return not crowd_agrees(annotation_record(fitted)).all()


def _divided(fitted: Fitted) -> str:
    return _contrary_crowd(fitted) or _schools(fitted) or _two_camps(fitted)


def _schools(fitted: Fitted) -> str:
    """Schools explain two camps: neither is a ring, and neither is flagged for its view."""
    if not (finding := schools_finding(fitted)):
        return ""
    advice = (
        "Agreement cannot show which school is right. Compare their answers (on the Communities "
        "page, or in the report), and settle the point in the guidelines."
    )
    return " ".join(filter(None, [finding, whom_labels_follow(fitted), advice]))


def _two_camps(fitted: Fitted) -> str:
    safeguards = fitted.posterior.safeguards
    if safeguards.overruled or not (safeguards.changed_camp or safeguards.opposed > SMALL_CAMP):
        return ""
    return (
        "The crowd has two camps, which each agree among themselves and not with each other. The "
        f"labels and flags follow one, and discount the other ({safeguards.opposed:.0%} of the "
        "people). Agreement cannot show which is right: one camp may be colluding, or may have "
        f"understood the task differently. Before you act on a flag, {_try_controls(fitted)}."
    )


def _contrary_crowd(fitted: Fitted) -> str:
    """Whether much of the crowd, by people or by judgments, contradicts the labels more often than
    guessing would."""
    posterior, votes = fitted.posterior, fitted.encoding.decisions.votes
    sensitivity, specificity = np.hsplit(posterior.crowd_estimates.abilities.estimate, 2)
    contrary = (sensitivity + specificity - 1) @ class_weights(fitted) < _CONTRARY
    share = max(contrary.mean(), np.bincount(votes.annotator) @ contrary / len(votes.annotator))
    split = posterior.safeguards.contrary > SMALL_CAMP and posterior.safeguards.trust >= _THIN
    if posterior.safeguards.overruled or not (share > SMALL_CAMP or split):
        return ""
    return (
        "Much of the crowd answers against the labels, more often than guessing would. Agreement "
        "cannot show which side is right, so the labels may be the wrong way round. Check that "
        f"every batch codes the labels alike, and {_try_controls(fitted)}."
    )


def _overruled(fitted: Fitted) -> str:
    safeguards = fitted.posterior.safeguards
    if not safeguards.overruled:
        return ""
    return (
        "The controls overturned the labels that agreement alone gives: people who agree with "
        "each other get them wrong. Check that the controls are right, and then look at the "
        "spammers and at accounts that make the same mistakes."
    )


def _failing(fitted: Fitted) -> str:
    decisions, classes = fitted.encoding.decisions, fitted.encoding.classes
    missed, known = (
        np.bincount(decisions.candidates.kind[list(each)], minlength=len(classes))
        for each in (fitted.posterior.safeguards.missed_controls, decisions.known)
    )
    worst = int(np.argmax(missed * (missed >= _CLEAR * known)))
    if missed.sum() >= max(_FEWEST_TO_TELL, _MANY_MISSED * known.sum()):
        counts = f"{missed.sum():,} of the {known.sum():,} controls"
        others = "the other labels"
    elif missed[worst] >= max(_FEWEST_TO_TELL, _CLEAR * known[worst]):
        counts = f"{missed[worst]:,} of the {known[worst]:,} controls of “{classes[worst]}”"
        others = "the other items of that class"
    else:
        return ""
    return (
        f"The crowd's answers get {counts} wrong. Unless those are the hardest cases, {others} "
        "fare no better. Check that the controls are right, and that the guidelines ask for the "
        "same thing."
    )


@once
def _majorities(fitted: Fitted) -> Ints:
    """The candidates that more than half of their markable's annotations chose, controls aside."""
    decisions = fitted.encoding.decisions
    return np.flatnonzero(decisions.with_known(decisions.shares, 0, 0) > 1 / 2)


def _label_classes(fitted: Fitted) -> tuple[Ints, int]:
    """The class of each item's label, and the commonest of those classes."""
    given = fitted.encoding.decisions.candidates.kind[winners(fitted).candidate]
    return given, int(np.bincount(given).argmax())


def _one_class(fitted: Fitted) -> str:
    if fitted.corpus.kind.by_option:
        return ""
    candidates = fitted.encoding.decisions.candidates
    (given, commonest), majorities = _label_classes(fitted), _majorities(fitted)
    others = candidates.item[majorities[candidates.kind[majorities] != commonest]]
    share = np.mean(given == commonest)
    many = len(others) >= max(_FEWEST_TO_TELL, (1 - _NEARLY_ALL) * len(given))
    if not (many and share >= _NEARLY_ALL and 1 - share < _DWINDLED * len(others) / len(given)):
        return ""
    return (
        f"{share:.0%} of the labels are “{fitted.encoding.classes[commonest]}”, although the "
        f"votes give another class to {counted(len(others), noun(fitted.corpus))}. That is right "
        "only if the class is very common and those votes are noise. Compare with majority vote "
        f"(--model majority), or {_try_controls(fitted)}."
    )


def _unclear_rarity(fitted: Fitted) -> str:
    safeguards = fitted.posterior.safeguards
    by_model, by_votes = safeguards.rare_by_model, safeguards.rare_by_votes
    if by_model < max(by_votes + _FEWEST_TO_TELL, _MORE_RARE * by_votes):
        return ""
    if schools_finding(fitted):  # their warning says the same, and names who differs
        return ""
    given, commonest = _label_classes(fitted)
    return (
        f"The answers cannot settle how many items are not “{fitted.encoding.classes[commonest]}”. "
        f"The votes give {by_votes:,}, and the model alone would give {by_model:,}; the labels "
        f"have {np.sum(given != commonest):,}. An item that only a few people chose may be one "
        "that the rest missed, or a borderline one on which those few erred. In that case even "
        "the votes give too many. Review the least confident items to see which it is."
    )


def _overturned(fitted: Fitted) -> str:
    if fitted.corpus.kind.by_option:  # where people tick one of two true options, a no says little
        return _too_few_answers_each(fitted) or _overturned_ticks(fitted)
    decisions, majorities = fitted.encoding.decisions, _majorities(fitted)
    clear = majorities[
        (decisions.shares[majorities] >= _CLEAR) & (decisions.annotations[majorities] > 2)
    ]
    lost = int(np.sum(winners(fitted).candidate[decisions.candidates.item[clear]] != clear))
    explained = fitted.posterior.safeguards.overruled
    if explained or lost < max(_FEWEST_TO_TELL, _MANY_OVERTURNED * len(clear)):
        return ""
    return (
        f"The fit overturns {lost:,} of {len(clear):,} clear majorities, where three quarters or "
        "more agreed. That is right only if many annotators are spammers. Read some flagged "
        f"answers, compare with majority vote (--model majority), or {_try_controls(fitted)}."
    )


def _too_few_answers_each(fitted: Fitted) -> str:
    """Whether each person's abilities are fitted alone, from too few answers to outweigh the prior.

    The prior is that they tick at random, and so their ticks come to count for nothing.
    """
    if not fitted.model.abilities or fitted.model.communities:
        return ""
    who = option_decisions(fitted).annotator
    if (usual := np.median(np.bincount(who)[who])) > _FEW_ANSWERS:
        return ""
    return (
        f"Half or more of the answers come from people who gave at most {np.ceil(usual):.0f}. "
        f"That is too few for {fitted.model.heading} to learn their abilities on each option, so "
        "it is likely to leave out options that apply. Use CommunityMPA (--model community), "
        "which pools people who are alike."
    )


def _overturned_ticks(fitted: Fitted) -> str:
    options = options_of(fitted)
    clear = (options.shares >= _CLEAR) & (label_table(fitted)[["annotations"]].to_numpy() > 2)
    lost = int((clear & ~options.chosen).sum())
    if lost < max(_FEWEST_TO_TELL, _MANY_OVERTURNED * clear.sum()):
        return ""
    return (
        f"The fit leaves out {lost:,} of the {clear.sum():,} options that three quarters or more "
        "ticked. That is right only if many annotators are spammers. Read some flagged answers, "
        f"compare with majority vote (--model majority), or {_try_controls(fitted)}."
    )
