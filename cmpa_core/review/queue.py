"""The review queue: the markables in the order to look at them, and what is doubtful in each."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from cmpa_core.analysis.fitted import Fitted, slot_of
from cmpa_core.analysis.labels import count_readings, label_table, winners
from cmpa_core.analysis.machines.matching import disputed_slots
from cmpa_core.analysis.text.passages import items_mentioning
from cmpa_core.core.memo import once
from cmpa_core.kinds.anaphora.weak_links import within_one_chain
from cmpa_core.kinds.candidates.support import DEFAULT_SUPPORT, contested
from cmpa_core.kinds.ticks.options import options_of
from cmpa_core.model.arrays import Flags, Ints
from cmpa_core.review.curation import Curation

FEWEST_JUDGMENTS = 3
KINDS = {
    "contested": "Contested",
    "several": "Several readings",
    "one_chain": "Several links into one chain",
    "none": "No likely label",
    "few": "Too few judgments",
    "minority": "Model against the majority",
    "reported": "Reported by players",
    "machine": "A machine against a sure crowd",
}
_REPORTS = ("parse_error", "not_selectable", "out_of_context_window")

State = Literal["open", "reviewed", "all"]


@dataclass(frozen=True, kw_only=True)
class Filters:
    """What to keep of the queue. A field left at None or empty keeps everything.

    Attributes:
        sample: Keep this many at random, drawn by `draw`. Reviewing one does not bring in another.
        support: The threshold that two answers must be above, for an item to be contested.
    """

    kind: str | None = None
    document: str | None = None
    label_class: str | None = None
    state: State = "open"
    search: str = ""
    sample: int | None = None
    draw: int = 0
    support: float = DEFAULT_SUPPORT


@dataclass(frozen=True, eq=False)
class Queue:
    """Slots in review order.

    Attributes:
        scope: Those that pass every filter but the reviewed state.
        slots: Those that pass that too.
        reviewed: How many in scope have a verdict.
        counts: How many each kind would show, under the other filters.
    """

    fitted: Fitted
    kinds: dict[str, Flags]
    scope: Ints
    slots: Ints
    reviewed: int
    counts: dict[str, int]

    @property
    def items(self) -> Ints:
        return self.fitted.encoding.items[self.slots]

    def neighbours(self, item: int) -> tuple[int | None, int | None]:
        """The items before and after this one.

        The queue wraps around, and the item need not be in it.
        """
        items = self.fitted.encoding.items
        place = np.flatnonzero(items[self.scope] == item)
        ring = np.roll(self.scope, -place[0])[1:] if len(place) else self.scope
        ring = items[ring[np.isin(ring, self.slots)]]
        return (int(ring[-1]), int(ring[0])) if len(ring) else (None, None)

    @property
    def progress(self) -> float:
        return self.reviewed / max(len(self.scope), 1)

    def reasons_for(self, item: int) -> list[str]:
        """The reasons why an item is doubtful, in words."""
        slot = slot_of(self.fitted, item)
        return [KINDS[kind] for kind, has in self.kinds.items() if slot is not None and has[slot]]

    def table(self) -> pd.DataFrame:
        """The labels in review order, with a column for each kind, indexed by slot."""
        return label_table(self.fitted).assign(**self.kinds).take(self.slots)


def review_queue(curation: Curation, threshold: float, filters: Filters) -> Queue:
    """The markables that pass the filters, the least confident first. Controls need no review."""
    fitted = curation.analysis
    labels, items = label_table(fitted), fitted.encoding.items
    keep = np.ones(len(items), bool)
    if filters.document is not None:
        keep &= (labels["document"] == filters.document).to_numpy()
    if filters.label_class is not None:
        keep &= _of_class(fitted, filters.label_class)
    if filters.search.strip():
        keep &= items_mentioning(fitted.corpus, filters.search)[items]
    reviewed = np.isin(items, curation.decided["item"])
    # A verdict that the fit learned from is a control too, but still counts as reviewed.
    keep &= reviewed | ~np.isin(items, fitted.corpus.controls["item"])
    in_state = {"open": ~reviewed, "reviewed": reviewed, "all": keep}[filters.state]
    kinds = kinds_of(fitted, threshold, filters.support)
    counts = {kind: int((has & keep & in_state).sum()) for kind, has in kinds.items()}
    if filters.kind is not None:
        keep = keep & kinds[filters.kind]
    order = _review_order(fitted)
    if filters.sample is not None:
        order = np.random.default_rng(filters.draw).permutation(len(items))
    scope = order[keep[order]][: filters.sample]
    return Queue(fitted, kinds, scope, scope[in_state[scope]], int(reviewed[scope].sum()), counts)


def _of_class(fitted: Fitted, name: str) -> Flags:
    """Which slots' labels are of this class, or have this option."""
    if fitted.corpus.kind.by_option:
        return np.asarray(options_of(fitted).chosen[:, fitted.encoding.classes == name].any(axis=1))
    return np.asarray(label_table(fitted)["class"] == name)


def kinds_in(fitted: Fitted) -> list[str]:
    """The kinds of doubt (keys of `KINDS`) that can occur in this corpus."""
    corpus = fitted.corpus
    possible = {"one_chain": corpus.kind.has_chains, "reported": len(corpus.comments) > 0}
    possible |= dict.fromkeys(("several", "none", "minority"), corpus.kind.scale is None)
    possible["machine"] = bool(corpus.machine_names)
    if corpus.kind.by_option:  # any number of options is a whole answer
        possible |= {"several": False, "none": False}
    return [kind for kind in KINDS if possible.get(kind, True)]


def headline_kinds(fitted: Fitted) -> tuple[str, ...]:
    """The keys of `KINDS` that are most worth counting."""
    if fitted.corpus.kind.ambiguous_by == "support":
        return "contested", ("minority" if "minority" in kinds_in(fitted) else "few")
    return ("several", "none", "contested") if contested(fitted).any() else ("several", "none")


def kinds_of(fitted: Fitted, threshold: float, support: float) -> dict[str, Flags]:
    """For each kind, which slots have it. A slot may have several kinds, or none."""
    readings = count_readings(fitted, threshold)
    one_chain = within_one_chain(fitted, threshold)
    every = {"several": (readings > 1) & ~one_chain, "one_chain": one_chain, "none": readings == 0}
    every |= {"contested": contested(fitted, support)} | _fixed_kinds(fitted)
    return {kind: every[kind] for kind in kinds_in(fitted)}


@once
def _fixed_kinds(fitted: Fitted) -> dict[str, Flags]:
    decisions, comments = fitted.encoding.decisions, fitted.corpus.comments
    starts = decisions.candidates.bounds[:-1]
    votes = np.bincount(decisions.votes.candidate, minlength=len(decisions.candidates))
    most = np.maximum.reduceat(decisions.annotations, starts)
    minority = decisions.annotations[winners(fitted).candidate] < most
    if fitted.corpus.kind.by_option:
        options = options_of(fitted)
        against = np.where(options.chosen, options.shares < 0.5, options.shares > 0.5)
        minority = np.asarray(against.any(axis=1))
    return {
        "few": np.add.reduceat(votes, starts) < FEWEST_JUDGMENTS,
        "minority": minority,
        "machine": disputed_slots(fitted),
        "reported": np.isin(
            fitted.encoding.items, comments["item"][comments["kind"].isin(_REPORTS)]
        ),
    }


@once
def _review_order(fitted: Fitted) -> Ints:
    return np.argsort(label_table(fitted)["review_rank"].to_numpy())
