"""Coreference chains from one label for each markable, and the links that break a rule."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from cmpa_core.analysis.estimate import Estimate
from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.labels import antecedents_of
from cmpa_core.model.arrays import Flags, Floats, Ints, expand_runs
from cmpa_core.review.curation import Curation

_STAYS_OUT = "The antecedent stays out of the chains; markables that link to it share a chain."
RULES = {
    "cycle": "The markables of the cycle share a chain; its least confident link is not needed.",
    "self link": "The link is ignored: nothing is its own antecedent, or a member of itself.",
    "forward link": "The link is kept, since a mention may come before what it refers to.",
    "hidden antecedent": _STAYS_OUT,
    "unknown antecedent": _STAYS_OUT,
    "non-referring antecedent": _STAYS_OUT,
    "no antecedent": "The markable starts a chain.",
}
_UNLABELLED, _REFERRING, _NON_REFERRING = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Chains:
    """The entities of a corpus. Treat the tables as read-only.

    Attributes:
        chain: For every item, the first item of its chain; -1 for a markable that is hidden,
            non-referring (NR or PR), or has neither a label nor a link to it.
        links: item, antecedent, confidence: a forest over the mentions, by item. Of markables
            that name one antecedent outside the chains, or the same set of chains, the later ones
            link to the first.
        sets: item, member: the chains that a markable with a split antecedent stands for.
        faults: item, document, markable, label, fault (a key of `RULES`), rule.
    """

    chain: Ints
    links: pd.DataFrame
    sets: pd.DataFrame
    faults: pd.DataFrame


class _Parsed(NamedTuple):
    """Each item's role and confidence, and the `pointers` of the DO labels."""

    role: Ints
    confidence: Floats
    pointers: pd.DataFrame


def build_chains(corpus: Corpus, labels: pd.DataFrame) -> Chains:
    """The chains of any labels: `item`, `label` and optionally `confidence`, a row an item.

    The labels may cover part of the corpus.
    """
    return _assemble(corpus, _parse(corpus, labels))


@once
def model_chains(estimate: Estimate) -> Chains:
    """The chains of the model's labels alone."""
    return _assemble(estimate.corpus, _parsed_fit(estimate))


@once
def chains_of(curation: Curation) -> Chains:
    """The chains with people's verdicts in place of the model's labels."""
    ruled = curation.decided.assign(label=curation.decided["labels"].map(_first))
    person = _parse(curation.corpus, ruled[["item", "label"]].astype({"label": "str"}))
    overruled = person.role != _UNLABELLED
    if not overruled.any():
        return model_chains(curation.analysis.estimate)
    model = _parsed_fit(curation.analysis.estimate)
    standing = model.pointers[~overruled[model.pointers["item"]]]
    both = _Parsed(
        np.where(overruled, person.role, model.role),
        np.where(overruled, person.confidence, model.confidence),
        pd.concat([standing, person.pointers]).sort_values("item", kind="stable"),
    )
    return _assemble(curation.corpus, both)


def pointers(corpus: Corpus, labels: pd.DataFrame) -> pd.DataFrame:
    """A row for each antecedent that a DO label names, and one for a DO that names none.

    The columns are `row` (a position in `labels`), `item`, `label`, `name` (the antecedent's id, or
    ""), `antecedent` (its item, or -1) and `split` (whether the label names several).
    """
    codes, distinct = pd.factorize(labels["label"])
    names = [
        (antecedents_of(label) or [""]) if label[:2] == "DO" else [] for label in distinct.tolist()
    ]
    bounds = np.cumsum([0, *map(len, names)])
    positions, row_bounds = expand_runs(bounds, codes)
    counts = np.diff(row_bounds)
    row = np.repeat(np.arange(len(codes)), counts)
    item = labels["item"].to_numpy(np.int64)[row]
    name = pd.Index([each for named in names for each in named], dtype="str").take(positions)
    keys = pd.DataFrame({"document": corpus.markables["document"].array[item], "markable": name})
    return pd.DataFrame(
        {
            "row": row,
            "item": item,
            "label": pd.Index(distinct, dtype="str").take(codes[row]),
            "name": name,
            "antecedent": corpus.find_items(keys),
            "split": counts[row] > 1,
        }
    )


def _first(readings: tuple[str, ...]) -> str:
    return readings[0] if readings else ""


@once
def _parsed_fit(estimate: Estimate) -> _Parsed:
    return _parse(estimate.corpus, estimate.labels)


def _parse(corpus: Corpus, labels: pd.DataFrame) -> _Parsed:
    labelled = labels["label"].notna() & (labels["label"] != "")
    labels = labels[labelled & (labels["item"] >= 0)].astype({"label": "str"})
    labels = labels.drop_duplicates("item", keep="last").sort_values("item")
    items = labels["item"].to_numpy(np.int64)
    role = np.full(len(corpus.markables), _UNLABELLED, np.int8)
    role[items] = np.where(labels["label"].str.startswith(("DN", "DO")), _REFERRING, _NON_REFERRING)
    confidence = np.ones(len(role))
    if "confidence" in labels:
        confidence[items] = labels["confidence"]
    return _Parsed(role, confidence, pointers(corpus, labels))


def _assemble(corpus: Corpus, parsed: _Parsed) -> Chains:
    hidden, start = corpus.markables["hidden"].to_numpy(), corpus.markables["start"].to_numpy()
    named = parsed.pointers[~hidden[parsed.pointers["item"]]]
    item, antecedent, split = (named[name].to_numpy() for name in ("item", "antecedent", "split"))
    known, bare, itself = antecedent >= 0, (named["name"] == "").to_numpy(), antecedent == item
    withdrawn = known & hidden[antecedent]
    empty = known & ~withdrawn & (parsed.role[antecedent] == _NON_REFERRING)
    sound = known & ~withdrawn & ~empty & ~itself

    mention = (parsed.role == _REFERRING) & ~hidden
    mention[antecedent[sound]] = True
    parent = np.full(len(mention), -1)
    parent[item[sound & ~split]] = antecedent[sound & ~split]
    _join_siblings(corpus, parent, named[~sound & ~bare & ~itself & ~split])
    in_cycle = _break_cycles(parent, parsed.confidence)
    chain = _number(parent, mention)
    whole = split & ~np.isin(item, item[split & ~sound])
    while _join_equal_sets(parent, item[whole], chain[antecedent[whole]]):
        chain = _number(parent, mention)

    itself = itself | (sound & split & (chain[antecedent] == chain[item]))
    member = sound & split & ~itself
    ahead = (antecedent > item) & (start[item] >= 0)
    broken = {
        "cycle": in_cycle[item],
        "self link": itself,
        "forward link": sound & ahead & ~itself & ~in_cycle[item],
        "hidden antecedent": withdrawn,
        "unknown antecedent": ~known & ~bare,
        "non-referring antecedent": empty,
        "no antecedent": bare,
    }
    linked = np.flatnonzero(parent >= 0)
    links = {"item": linked, "antecedent": parent[linked], "confidence": parsed.confidence[linked]}
    sets = pd.DataFrame({"item": item[member], "member": chain[antecedent[member]]})
    sets = sets.drop_duplicates().sort_values(["item", "member"], ignore_index=True)
    return Chains(chain, pd.DataFrame(links), sets, _list_faults(corpus, named, broken))


def _join_siblings(corpus: Corpus, parent: Ints, stranded: pd.DataFrame) -> None:
    """Link markables that name the same absent antecedent to the first of them."""
    documents = corpus.markables["document"].array[stranded["item"].to_numpy()]
    first = stranded.assign(document=documents).groupby(["document", "name"])["item"]
    item, eldest = stranded["item"].to_numpy(), first.transform("min").to_numpy()
    parent[item[item != eldest]] = eldest[item != eldest]


def _join_equal_sets(parent: Ints, plurals: Ints, members: Ints) -> bool:
    """Link plurals that stand for the same chains to the first of them; say whether any was new."""
    sets: dict[int, set[int]] = {}
    for plural, member in zip(plurals.tolist(), members.tolist(), strict=True):
        sets.setdefault(plural, set()).add(member)
    first: dict[frozenset[int], int] = {}
    joined = False
    for plural, chains in sets.items():
        eldest = first.setdefault(frozenset(chains), plural)
        if eldest != plural and len(chains) > 1 and parent[plural] < 0:
            parent[plural], joined = eldest, True
    return joined


def _number(parent: Ints, mention: Flags) -> Ints:
    part = _components(parent, "weak")
    first = np.full(len(part), len(part))
    np.minimum.at(first, part, np.arange(len(part)))
    return np.where(mention, first[part], -1)


def _components(parent: Ints, connection: str) -> Ints:
    linked = parent >= 0
    rows = np.concatenate([[0], np.cumsum(linked)])
    graph = sparse.csr_array(
        (np.ones(rows[-1]), parent[linked], rows), shape=(len(parent), len(parent))
    )
    if connection == "strong":
        return sparse.csgraph.connected_components(graph, connection="strong")[1]
    return sparse.csgraph.connected_components(graph, directed=False)[1]


def _break_cycles(parent: Ints, confidence: Floats) -> Flags:
    """Drop the least confident link of each cycle, and say which items were in one."""
    loop = _components(parent, "strong")
    in_cycle: Flags = np.bincount(loop)[loop] > 1
    members = np.flatnonzero(in_cycle)
    members = members[np.argsort(confidence[members], kind="stable")]
    parent[members[np.unique(loop[members], return_index=True)[1]]] = -1
    return in_cycle


def _list_faults(corpus: Corpus, named: pd.DataFrame, broken: dict[str, Flags]) -> pd.DataFrame:
    row, kind = np.nonzero(np.column_stack(list(broken.values())))
    items = named["item"].to_numpy()[row]
    faults = pd.DataFrame(
        {
            "item": items,
            "document": corpus.markables["document"].array[items],
            "markable": corpus.markables["markable"].array[items],
            "label": named["label"].array[row],
            "fault": pd.Index(list(broken)).take(kind),
            "rule": pd.Index([RULES[fault] for fault in broken]).take(kind),
        }
    )
    in_set = named["split"].to_numpy()[row] & faults["fault"].str.endswith(" antecedent")
    faults["rule"] = faults["rule"].mask(in_set, "The antecedent is left out of the set.")
    return faults.drop_duplicates(["item", "fault"], ignore_index=True)
