"""The table of annotators, and how they are listed: short ids, names and standing."""

import numpy as np
import pandas as pd
from scipy.special import logit

from cmpa_core.analysis.communities import (
    badges_of,
    community_sizes,
    community_table,
    membership_of,
)
from cmpa_core.analysis.fitted import Fitted, position_of
from cmpa_core.analysis.labels import exclusive_probability
from cmpa_core.analysis.schools.tables import school_column
from cmpa_core.analysis.spam.flags import flag_table
from cmpa_core.analysis.spam.rules import DEFAULT_STRICTNESS, Strictness
from cmpa_core.analysis.wording import FLAG_NAMES, short_ids
from cmpa_core.core.memo import once
from cmpa_core.kinds.candidates.abilities import MEASURES, ability_table
from cmpa_core.kinds.candidates.leave_one_out import answers_of, validations_of
from cmpa_core.kinds.candidates.lookalikes import collusion_table
from cmpa_core.kinds.ticks.flags import tick_flag_table
from cmpa_core.model.arrays import ratio
from cmpa_core.variants import scale_variant


def annotator_table(fitted: Fitted, strictness: Strictness = DEFAULT_STRICTNESS) -> pd.DataFrame:
    """One row an annotator, by id.

    `accuracy` is the expected share of their annotations that are right, judged by everyone
    else's judgments wherever there are any. `damage` is the expected number of wrong judgments.
    """
    tables = _tables(fitted)
    if strictness not in tables:
        tables[strictness] = pd.concat(annotator_columns(fitted, strictness), axis=1)
    return tables[strictness]


@scale_variant("kinds.ratings.raters")
def annotator_columns(fitted: Fitted, strictness: Strictness) -> list[pd.DataFrame]:
    """The parts of `annotator_table`, from left to right."""
    flags = (tick_flag_table if fitted.corpus.kind.by_option else flag_table)(fitted, strictness)
    return [_work(fitted), flags, _harm(fitted), school_column(fitted).to_frame()]


@once
def _tables(fitted: Fitted) -> dict[Strictness, pd.DataFrame]:
    return {}


@once
def _harm(fitted: Fitted) -> pd.DataFrame:
    answers = answers_of(fitted)
    wrong = sum(
        judgments.per_annotator((1 - judgments.right) * judgments.weight)
        for judgments in (answers, validations_of(fitted))
    )
    swayed = answers.per_annotator(answers.decisive * answers.weight)
    return pd.DataFrame({"damage": wrong, "swayed": swayed}).round().astype(np.int64)


@once
def _work(fitted: Fitted) -> pd.DataFrame:
    votes, answers = fitted.encoding.decisions.votes, answers_of(fitted)
    membership = membership_of(fitted)
    annotations = np.bincount(answers.annotator, minlength=votes.n_annotators)
    alone = exclusive_probability(fitted)[answers.candidate]
    right = answers.per_annotator(np.where(answers.checked, answers.right, alone))
    home = pd.Series(membership.home + 1, dtype="Int64").mask(membership.home < 0)
    return pd.DataFrame(
        {
            "annotator": fitted.encoding.annotators,
            "judgments": np.bincount(votes.annotator),
            "annotations": annotations,
            "community": home,
            "membership": membership.probability.max(axis=1) if membership.names else np.nan,
            "accuracy": ratio(right, annotations),
        }
    )


@once
def community_legend(fitted: Fitted) -> pd.DataFrame:
    """`community_sizes`, with each community's `hue`, which is its place in the palette."""
    sizes = community_sizes(fitted)
    return sizes.assign(hue=np.array([badge.hue for badge in badges_of(fitted)], np.int64))


@once
def _short_ids(fitted: Fitted) -> pd.Index:
    return short_ids(fitted.encoding.annotators)


def roster(
    fitted: Fitted, legend: pd.DataFrame, strictness: Strictness = DEFAULT_STRICTNESS
) -> pd.DataFrame:
    """The annotators, busiest first, with `short` id, `standing`, `community_name` and `hue`."""
    table = annotator_table(fitted, strictness)
    named = legend.set_index("community").reindex(table["community"].fillna(0))
    return table.assign(
        short=_short_ids(fitted),
        standing=table["flag"].map(FLAG_NAMES),
        community_name=named["name"].fillna("").array,
        hue=named["hue"].array,
    ).sort_values("judgments", ascending=False, kind="stable")


def sample_with_spammers(annotators: pd.DataFrame, most: int) -> pd.DataFrame:
    """A sample of the roster for a chart: `most` annotators spread evenly over the workloads, plus
    the `most` busiest spammers."""
    spammer = (annotators["flag"] == "spammer").to_numpy()
    kept = spammer & (spammer.cumsum() <= most)
    kept[np.linspace(0, len(kept) - 1, most).round().astype(int)] = True
    return annotators[kept]


def flag_counts(annotators: pd.DataFrame) -> dict[str, int]:
    """How many annotators have each flag."""
    return {flag: int((annotators["flag"] == flag).sum()) for flag in FLAG_NAMES}


def suspects(annotators: pd.DataFrame) -> pd.DataFrame:
    """Spammers and then annotators to watch, each group ordered by its number of wrong
    judgments."""
    flagged = annotators[annotators["flag"].isin(["spammer", "watch"])]
    return flagged.sort_values(["flag", "damage"], ascending=[True, False], kind="stable")


def lookalikes_in_words(fitted: Fitted) -> pd.DataFrame:
    """`collusion_table` with the `short` and `partner_short` ids, and both as the `pair`."""
    pairs = collusion_table(fitted)
    one, other = (
        _short_ids(fitted).take(fitted.encoding.annotators.get_indexer(pd.Index(pairs[side])))
        for side in ("annotator", "partner")
    )
    return pairs.assign(short=one, partner_short=other, pair=one + " and " + other)


def profiles_of(fitted: Fitted, legend: pd.DataFrame) -> pd.DataFrame:
    """`community_table` under the legend's names, with `sensitivity_n` and `specificity_n`."""
    counts = fitted.posterior.counts
    evidence = np.hsplit(membership_of(fitted).probability.T @ (counts.hit + counts.miss), 2)
    table = community_table(fitted).drop(columns="name")
    table = table.assign(sensitivity_n=evidence[0].ravel(), specificity_n=evidence[1].ravel())
    return legend[["community", "name", "hue"]].merge(table, on="community")


def abilities_beside_community(fitted: Fitted, annotator: str) -> pd.DataFrame:
    """One annotator's rows of `ability_table`, with their community's values added for
    comparison."""
    index = position_of(fitted, annotator)
    width = len(fitted.encoding.classes)
    own = ability_table(fitted).take(np.arange(width) + index * width)
    communities = community_table(fitted)
    home = communities[
        communities["community"].isin(annotator_table(fitted)["community"].take([index]))
    ]
    return own.merge(
        home[["class", *MEASURES]], on="class", how="left", suffixes=("", "_community")
    )


@once
def annotator_map(fitted: Fitted) -> tuple[pd.DataFrame, list[str]]:
    """Each annotator's `x` and `y`, the two main directions in which abilities differ, and the
    ability that grows most along each."""
    logits = logit(np.clip(fitted.posterior.crowd_estimates.abilities.estimate, 1e-4, 1 - 1e-4))
    logits -= logits.mean(axis=0)
    directions = np.linalg.eigh(logits.T @ logits).eigenvectors[:, :-3:-1]
    strongest = np.abs(directions).round(9).argmax(axis=0)
    places = logits @ (directions * np.sign(directions[strongest, [0, 1]]))
    names = [f"{measure} for {kind}" for measure in MEASURES for kind in fitted.encoding.classes]
    return pd.DataFrame(places, columns=["x", "y"]), [names[index] for index in strongest]
