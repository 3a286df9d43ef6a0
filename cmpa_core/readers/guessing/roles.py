"""The scorer: which columns of a long table are the item, the annotator and the answers.

Every layout is first turned into a long table, so that this scores them all. A reading gains where
its names and values fit their roles, where several people answer each item, and where they agree
more on an item than one person does with themself. It loses for rows that it would drop as repeats.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cmpa_core.readers.guessing.answers import Answer, Sample, choose_answers, weigh_answers
from cmpa_core.readers.guessing.columns import Codes, Column, Profile, count, joint, varying
from cmpa_core.readers.guessing.names import AGAINST, EXACT, LOOSE, is_named, priors
from cmpa_core.readers.headers import matching, role_of

MOST_QUESTIONS = 30
_MOST_CANDIDATES = 8
_MOST_ROWS = 200_000  # in which two items that differ in one text are still sought
_SOME = 0.1  # a share of rows that is more than the odd accident
_MOST_FOR_REPEATS = 6.0  # people may really have answered twice, or ticked a row for each option


@dataclass(frozen=True)
class Search:
    """Where to look for the roles.

    Attributes:
        free: The headers that may play one, in the table's order.
        items: Priors for the item that replace the names'; likewise `people` and `labels`.
        item: Its columns, if they are settled; likewise `annotator`, `question` and `answers`.
        picked: The questions that the user asked for.
        within: Columns that are part of every item, such as the document.
        apart: Columns whose rows never count as each other's repeats, such as the file.
        extends: Whether further columns may be sought to tell repeats apart.
    """

    free: Sequence[str]
    items: Mapping[str, float] = field(default_factory=dict)
    people: Mapping[str, float] = field(default_factory=dict)
    labels: Mapping[str, float] = field(default_factory=dict)
    item: tuple[str, ...] = ()
    annotator: str = ""
    question: str | None = None
    answers: tuple[str, ...] = ()
    picked: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    apart: tuple[str, ...] = ()
    extends: bool = True


class Roles(NamedTuple):
    """One reading of a long table.

    Attributes:
        question: The column that names the question of each row; "" for none.
        names: The priors of its item and its annotator.
        repeats: The share of rows in which someone answers an item again.
        overlap: The share of rows whose item has several annotators.
    """

    score: float
    item: tuple[str, ...]
    annotator: str
    question: str
    names: tuple[float, float]
    repeats: float
    overlap: float
    rows: NDArray[np.intp]
    answers: Sequence[Answer] = ()

    @property
    def alpha(self) -> float:
        return float(np.mean([each.within_items.alpha for each in self.answers]))


def rank_roles(profile: Profile, search: Search) -> list[Roles]:
    """The plausible readings, the best first."""
    people = _candidates(profile, search, "annotator")
    pairings = [
        each
        for item, prior in _candidates(profile, search, "markable").items()
        for (who,), own in people.items()
        if who not in item
        for each in _pairings(profile, search, item, who, (prior, own))
    ]
    # An id of the row also leaves no repeats, but then nobody shares an item.
    shared = {each.annotator for each in pairings if each.overlap >= _SOME and each.names[0] > 0}
    pairings = [
        each._replace(
            score=each.score
            - 4 * (each.overlap == 0 and each.annotator in shared and each.names[0] < EXACT)
        )
        for each in pairings
    ]
    pairings.sort(key=lambda each: -each.score)
    distinct: list[Roles] = []
    for each in pairings[: 2 * _MOST_CANDIDATES]:
        if not any(_is_same(profile, search, each, other) for other in distinct):
            distinct.append(each)
    readings: list[Roles] = []
    for each in distinct[:_MOST_CANDIDATES]:
        if not readings or each.score > distinct[0].score - 8:
            readings += _answered(profile, search, each)
    return sorted(readings, key=lambda each: -each.score)


def prior_of(profile: Profile, header: str, role: str) -> float:
    """How far a column's name and values speak for its being the "markable" or the "annotator"."""
    column, prior = profile[header], priors(header)[role]
    if column.holds("time") or column.is_fractional:
        return prior if prior >= LOOSE else AGAINST
    if column.holds("prose"):
        if role == "annotator":
            return prior if prior >= EXACT else AGAINST
        return prior if prior > 0 or is_named(header, "aside") else 0.0 if role_of(header) else 1.0
    for what, own in (("person", "annotator"), ("item", "markable")):
        if prior > AGAINST and column.holds(what):
            return max(prior, LOOSE) if role == own else prior - 1.5 * (prior <= 0)
    # People are more often named, and items numbered.
    return prior or (0.5 if column.is_numeric == (role == "markable") else 0.0)


def _candidates(profile: Profile, search: Search, role: str) -> dict[tuple[str, ...], float]:
    """The columns that may play a role, with their priors. Of two twins, the likelier."""
    own = search.items if role == "markable" else search.people
    if (
        settled := search.item
        if role == "markable"
        else (search.annotator,) * bool(search.annotator)
    ):
        return {settled: own.get(settled[0], EXACT)}
    found = {}
    for header in search.free:
        prior, column = own.get(header), profile[header]
        if prior is None:
            prior = prior_of(profile, header, role)
            is_unique = role == "annotator" and column.distinct > 0.95 * profile.rows
            if prior < LOOSE and (
                2 * column.filled < profile.rows or column.distinct < 2 or is_unique
            ):
                continue
        if prior > AGAINST:
            found[header] = prior
    if any(prior >= EXACT for prior in found.values()):  # beside the usual name, others say less
        found = {header: prior - 1.5 * (0 < prior < LOOSE) for header, prior in found.items()}
    kept: list[str] = []
    for header in sorted(found, key=lambda each: (-found[each], -profile[each].distinct)):
        if len(kept) < _MOST_CANDIDATES and not any(_is_twin(profile, header, k) for k in kept):
            kept.append(header)
    return {(header,): found[header] for header in kept}


def _is_twin(profile: Profile, one: str, other: str) -> bool:
    sizes = sorted(profile[each].distinct for each in (one, other))
    if sizes[0] < (1 - _SOME) * sizes[1]:
        return False
    rows = profile.around(profile[other])
    return _are_alike(profile.joint(rows, [one]), profile.joint(rows, [other]))


def _are_alike(one: Codes, other: Codes) -> bool:
    """Whether two columns group the rows in nearly the same way."""
    return min(count(one), count(other)) >= (1 - _SOME) * count(joint(one, other))


def _is_same(profile: Profile, search: Search, one: Roles, other: Roles) -> bool:
    if (one.annotator, one.question) != (other.annotator, other.question):
        return False
    return _are_alike(*(profile.joint(other.rows, (*search.within, *e.item)) for e in (one, other)))


def _pairings(
    profile: Profile, search: Search, item: tuple[str, ...], who: str, names: tuple[float, float]
) -> list[Roles]:
    """The ways to read an item and an annotator: as they are, or with what tells repeats apart."""
    rows = profile.around(profile[item[0]])
    named = len(rows) and (profile[who].codes[rows] >= 0).mean()
    rows = rows[profile[who].codes[rows] >= 0]
    person = profile.joint(rows, [who])
    apart = profile.joint(rows, [each for each in search.apart if who not in search.apart])
    blank = 1 - named * profile[item[0]].filled / max(profile.rows, 1)
    rivals_usual_id = names[0] < EXACT and any(priors(h)["markable"] >= EXACT for h in search.free)

    def paired(key: tuple[str, ...], question: str = "", bonus: float = 0) -> Roles:
        items = profile.joint(rows, (*search.within, *key))
        pairs = joint(items, person)
        asked = joint(pairs, apart, profile.joint(rows, [question] * bool(question)))
        repeats = 1 - count(asked) / len(rows) if len(rows) else 0.0
        voters = np.bincount(items[np.unique(pairs, return_index=True)[1]])
        overlap = float((voters[items] > 1).mean()) if len(rows) else 0.0
        score = sum(names) + bonus - min(12 * repeats, _MOST_FOR_REPEATS) - 4 * blank
        score -= 3 * (overlap < _SOME / 2)
        if rivals_usual_id:  # it would lose rows that the usual id keeps
            score -= 8 * (1 - profile[item[0]].filled / max(profile.rows, 1))
        return Roles(score, key, who, question, names, repeats, overlap, rows)

    others = [h for h in search.free if h not in (*item, who, *search.answers)]
    question = search.question
    if question is None:
        question = _question_column(profile, others, rows, (*search.within, *item), search)
    plain = paired(item, question)
    others = [header for header in others if header != question and header not in search.apart]
    may_extend = search.extends and not search.item and plain.repeats >= _SOME
    finer = list(_extended(profile, search, plain, others, paired)) if may_extend else []
    # Repeats that another column explains are no accident.
    return [plain._replace(score=plain.score - EXACT * bool(finer)), *finer]


def _extended(
    profile: Profile,
    search: Search,
    plain: Roles,
    others: Sequence[str],
    paired: Callable[..., Roles],
) -> Iterator[Roles]:
    """The readings in which further columns tell repeats apart: as the question, or in the item."""
    best, question, first = plain, plain.question, len(plain.item)
    for _ in range(3):
        usable = (h for h in others if h not in best.item and _may_extend(profile, h))
        tried = (paired((*best.item, header), question) for header in usable)
        # What tells items apart is shared between annotators, unlike a time or the id of a row.
        finer = [
            e for e in tried if e.repeats < 0.7 * best.repeats and e.overlap >= 0.7 * plain.overlap
        ]
        finer = [
            e for e in finer if plain.overlap or prior_of(profile, e.item[-1], "markable") > 0.5
        ]
        if best.repeats < _SOME / 2 or not finer:
            break
        best = min(finer, key=lambda e: (round(e.repeats, 2), profile[e.item[-1]].distinct))
    if best.repeats > 0.25 * plain.repeats:
        return
    *rest, last = key = best.item
    odds = -EXACT
    if not question and search.question is None and profile[last].distinct <= MOST_QUESTIONS:
        odds = _odds_of_question(profile, last)
        yield paired(tuple(rest), last, min(odds, 0) - 0.5)
    if paired(key[first:], question).repeats < _SOME / 2:  # the first columns add nothing
        if len(key[first:]) > 1 or search.items.get(last, 0) <= AGAINST:
            yield paired(key[first:], question, -0.5)
        return
    # Items that differ in any of their texts are two.
    every = np.arange(min(profile.rows, _MOST_ROWS))
    for header in (h for h in others if h not in key and _is_wordy(profile[h])):
        is_finer = count(profile.joint(every, (*key, header))) > count(profile.joint(every, key))
        if is_finer and paired((*key, header), question).overlap >= 0.95 * best.overlap > 0:
            key = (*key, header)
    yield paired(key, question, min(-odds, 0) - 0.5)


def _is_wordy(column: Column) -> bool:
    return column.holds("prose") or (column.distinct > MOST_QUESTIONS and not column.is_numeric)


def _may_extend(profile: Profile, header: str) -> bool:
    column = profile[header]
    if is_named(header, "question") or is_named(header, "variant"):
        return True
    return prior_of(profile, header, "markable") > AGAINST and not column.is_fractional


def _odds_of_question(profile: Profile, header: str) -> float:
    """How much likelier a column that crosses the items is the question than a part of the item."""
    if is_named(header, "question") or profile[header].holds("criterion"):
        return EXACT
    is_part = is_named(header, "variant") or prior_of(profile, header, "markable") > 0.5
    return AGAINST if is_part else 0.0


def _question_column(
    profile: Profile,
    free: Sequence[str],
    rows: NDArray[np.intp],
    item: Sequence[str],
    search: Search,
) -> str:
    """A column that is named so, unless each item has its own question, as part of its text."""
    for header in (each for each in free if role_of(each) == "question"):
        column = profile[header]
        is_one = column.distinct == 1 and column.filled == profile.rows
        differs = varying(profile.joint(rows, item), column.codes[rows])[0]
        if is_one or (column.distinct <= MOST_QUESTIONS and (differs or search.picked)):
            return header
    return ""


def _answered(profile: Profile, search: Search, roles: Roles) -> list[Roles]:
    """A pairing with each set of answers that it may have."""
    rows, question = roles.rows, [roles.question] * bool(roles.question)
    item = profile.joint(rows, (*search.within, *roles.item, *question))
    person = profile.joint(rows, [roles.annotator, *question])
    sample = Sample(profile, rows, item, person, profile[roles.annotator].codes[rows] >= 0)
    free = [h for h in search.free if h not in (*roles.item, roles.annotator, *question)]
    if search.answers:
        if {*search.answers} & {*roles.item, roles.annotator, *question}:
            return []
        answers = [sample.answer(h, search.labels.get(h, EXACT)) for h in search.answers]
        choices = [(max(each.odds for each in answers), answers)]
    else:
        answers = weigh_answers(sample, free, search.labels)
        choices = choose_answers(sample, answers)
    if search.picked and not question and not search.answers:
        named = {each.name: each for each in answers}
        names = [found[0] for name in search.picked if (found := matching([*named, *free], name))]
        answers = [named.get(name) or sample.answer(name, EXACT) for name in names]
        choices = [(EXACT, answers)] if answers else []
    balance = count(profile.joint(rows, roles.item)) * profile.rows / max(len(rows), 1)
    balance /= max(profile[roles.annotator].distinct, 1)
    return [
        roles._replace(score=roles.score + odds + _right_way_round(own, balance), answers=own)
        for odds, own in choices
    ]


def _right_way_round(answers: Sequence[Answer], items_a_person: float) -> float:
    """Items usually outnumber people, and an item's answers are more alike than a person's."""
    best = max(answers, key=lambda each: each.odds)
    items, people = best.within_items, best.within_people
    score = float(np.clip(np.log10(items_a_person or 1) * 1.5, -1.5, 1.5))
    if items.pairs and people.pairs:
        gap = (items.alpha - people.alpha) / np.sqrt(1 / items.pairs + 1 / people.pairs)
        score += float(np.clip(gap * 0.75, -1.5, 1.5))
    return score
