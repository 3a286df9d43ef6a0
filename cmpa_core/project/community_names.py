"""The names and colours of communities, kept in a journal from fit to fit."""

from dataclasses import asdict, replace
from itertools import count
from typing import Any

from cmpa_core.analysis.communities import badges_of
from cmpa_core.analysis.fitted import Badge
from cmpa_core.analysis.membership import distinct
from cmpa_core.analysis.questions import Analyses
from cmpa_core.analysis.result import Analysis
from cmpa_core.core.errors import InputError
from cmpa_core.core.memo import once
from cmpa_core.core.settings import Settings
from cmpa_core.project.database import digest_of
from cmpa_core.project.fits import method_key
from cmpa_core.project.journal import Journal
from cmpa_core.review.identities import Identity, recognise

LONGEST_NAME = 40
_KEY = "communities"
_MOST_RECIPES = 6
_MOST_VARIANTS = 4

_Register = dict[str, Any]
"""`recipes`: for each, the last `fit` and its `identities`. `given`: people's names by number.
`next`: the first unused number. Trying another seed thus leaves the usual fit's names alone."""


def named(analysis: Analysis, journal: Journal, *, keep: bool = True) -> Analysis:
    """The analysis with the community names stored in the journal.

    With `keep`, store this fit's communities too.
    """
    if isinstance(analysis, Analyses):
        return analysis.each(lambda part: named(part, journal, keep=keep))
    if not analysis.estimate.membership.names:
        return analysis
    stored = journal.recall(key := _key(analysis))
    register = _register_with_fit(analysis, stored)
    if keep and register is not stored:
        try:
            register = journal.revise(key, lambda current: _register_with_fit(analysis, current))
        except InputError:  # a project that cannot be written can still be looked at
            register = _register_with_fit(analysis, stored)
    badges = _badges(analysis, register)
    if badges == badges_of(analysis):
        return analysis
    variants = _variants(analysis)
    if len(variants) >= _MOST_VARIANTS and badges not in variants:
        variants.clear()
    return variants.setdefault(badges, replace(analysis, badges=badges))


def rename(
    analysis: Analysis, journal: Journal, names: dict[int, str], seen: dict[int, str] | None = None
) -> None:
    """Name communities, by their numbers in this fit. "" restores the automatic name.

    `seen` holds the names that the writer saw. One that has changed since is not overwritten.
    """
    names = {community: " ".join(name.split()) for community, name in names.items()}
    size = len(analysis.estimate.membership.names)
    for community, name in names.items():
        if community not in range(1, size + 1):
            raise InputError(f"There is no community {community}.", f"This fit has {size}.")
        if len(name) > LONGEST_NAME:
            raise InputError("The name is too long.", f"Use at most {LONGEST_NAME} characters.")

    def change(current: _Register | None) -> _Register:
        register = _register_with_fit(analysis, current)
        for community, name in names.items():
            standing = _badges(analysis, register)[community - 1].name
            if seen and standing not in (seen[community], name):
                cause = f"Someone has renamed {seen[community]!r} to {standing!r} in the meantime."
                raise InputError(cause, "Nothing was saved. To replace it, close this and reopen.")
        stored = register["recipes"][method_key(analysis.settings)]["identities"]
        for community, name in names.items():
            if not name:
                stored[community - 1]["name"] = stored[community - 1]["description"]
        present, given = _present(analysis, register), dict(register["given"])
        given |= {str(present[community - 1].number): name for community, name in names.items()}
        shown = [(given.get(str(each.number)) or each.name).casefold() for each in present]
        if twice := [name for name in names.values() if shown.count(name.casefold()) > 1]:
            raise InputError(f"Two communities would be called {twice[0]!r}.", "Choose another.")
        return register | {"given": {number: name for number, name in given.items() if name}}

    journal.revise(_key(analysis), change)


def _key(analysis: Analysis) -> str:
    """Each of several questions has communities of its own."""
    return f"{_KEY} {analysis.corpus.question_name}" if analysis.panel else _KEY


def _register_with_fit(analysis: Analysis, register: _Register | None) -> _Register:
    """The register updated with this fit; the same object if the fit is already the latest for its
    recipe."""
    register = register or {"recipes": {}, "given": {}, "next": 1}
    recipes, own, usual = register["recipes"], method_key(analysis.settings), method_key(Settings())
    if own in recipes and recipes[own]["fit"] == _fingerprint(analysis):
        return register
    nearest = recipes.get(own) or recipes.get(usual) or next(reversed(recipes.values()), None)
    known = [Identity(**each) for each in nearest["identities"]] if nearest else []
    numbers = count(register["next"])
    identities = [asdict(each) for each in recognise(analysis, known, numbers)]
    others = [key for key in recipes if key not in (own, usual)][2 - _MOST_RECIPES :]
    recipes = {key: recipes[key] for key in (usual, *others) if key in recipes}
    recipes[own] = {"fit": _fingerprint(analysis), "identities": identities}
    return register | {"recipes": recipes, "next": next(numbers)}


def _present(analysis: Analysis, register: _Register) -> list[Identity]:
    identities = register["recipes"][method_key(analysis.settings)]["identities"]
    return [Identity(**each) for each in identities[: len(analysis.estimate.membership.names)]]


def _badges(analysis: Analysis, register: _Register) -> tuple[Badge, ...]:
    present, given = _present(analysis, register), register["given"]
    names: dict[int, str] = {}
    for each in sorted(present, key=lambda each: (str(each.number) not in given, each.number)):
        names[each.number] = distinct(given.get(str(each.number), each.name), list(names.values()))
    return tuple(Badge(names[each.number], each.hue) for each in present)


@once
def _fingerprint(analysis: Analysis) -> str:
    membership = analysis.estimate.membership
    members = analysis.encoding.annotators.tolist(), membership.home.tolist()
    return digest_of([membership.names, *members])


@once
def _variants(_: Analysis) -> dict[tuple[Badge, ...], Analysis]:
    """A cache of renamed analyses.

    Tables are cached by object, so the same names must give the same object.
    """
    return {}
