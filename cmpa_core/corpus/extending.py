"""Adding a newer export to earlier rows. No judgment is counted twice, and none is lost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.columns import recode, text_column, time_column
from cmpa_core.corpus.edits import find_edits, with_known_names
from cmpa_core.corpus.machines import KEY
from cmpa_core.corpus.overlap import as_judgments, find_overlap, find_rejected
from cmpa_core.corpus.raw import RawCorpus
from cmpa_core.corpus.renaming import texts_of, with_known_documents, with_numbered_sources
from cmpa_core.corpus.row_numbers import FILE, numbered_sheets, with_known_rows
from cmpa_core.corpus.sessions import has_sessions, with_people
from cmpa_core.corpus.tables import Corpus

APART = "Start another project for it."
_ITEM = ("document", "markable")
_OPTIONAL = ("time", "seconds", "rating")


@dataclass(frozen=True, eq=False)
class Addition:
    """What an export adds: its new `rows`, and the positions of the judgments that it withdraws."""

    rows: RawCorpus
    corrected: Sequence[int] = ()
    rejected: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class Extension:
    """How an export stands to the earlier rows.

    Attributes:
        export: All its rows, under the ids that the earlier ones have.
        rows: The earlier rows with the `addition`.
        cumulative: It holds all that they do, so that it is the whole addition and replaces them.
        refusal: Why a project should not take it in. It is not raised here, since what an
            earlier release took in must stay readable.
    """

    export: RawCorpus
    addition: Addition
    rows: RawCorpus
    cumulative: bool
    refusal: InputError | None


def extend(
    earlier: RawCorpus,
    corpus: Corpus,
    given: RawCorpus,
    *,
    may_replace: bool = True,
    edits: bool = True,
) -> Extension:
    """Match an export against the `earlier` rows, from which `corpus` was built.

    Without `edits`, no person was renamed, and only a time shows that an answer was changed.
    """
    named = with_known_documents(
        with_known_names(given, earlier) if edits else given, corpus.documents
    )
    if has_sessions(earlier.receipt):
        named = with_people(named, [*text_column(earlier.judgments, "annotator").categories])
    placed = with_known_rows(named, corpus) if numbered_sheets(named.receipt) else named
    export = placed or named
    _check_related(corpus, export)
    old = replace(corpus, judgments=as_judgments(corpus, earlier.judgments))
    overlap = find_overlap(old, export.judgments)
    if edits and (edited := find_edits(old.judgments, overlap.absent, export)).any():
        overlap = replace(
            overlap, corrected=overlap.corrected | edited, absent=overlap.absent & ~edited
        )
    absent, positions = overlap.absent, old.judgments.index
    refusal = _without_ids() if placed is None and absent.any() else _mistaken_ids(corpus, export)
    refusal = refusal or _reversed(corpus, export)
    corrected = positions[overlap.corrected].tolist()
    exact = may_replace and export is given and not absent.any() and not overlap.rounded
    if exact and _stands_alone(export) and _covers(export, earlier):
        return Extension(export, Addition(export, corrected), export, True, refusal)
    documents = old.judgments["document"]
    if len(stranded := documents[documents.isin(_retold(earlier, export)) & absent]):
        cause = f"The text of {stranded.iloc[0]!r} has changed, and some of its judgments are gone."
        raise InputError(cause, "Let a complete export replace the corpus.")
    rows = _with_known_spellings(export.judgments, corpus)
    receipt = export.receipt.leaving_out(rows[overlap.known], "already in an earlier export")
    new = replace(export, judgments=rows[~overlap.known], receipt=receipt, rejected=pd.DataFrame())
    rejected = positions[find_rejected(old, overlap, export.rejected)].tolist()
    addition = Addition(new, corrected, rejected)
    return Extension(export, addition, joined(earlier, addition), False, refusal)


def joined(earlier: RawCorpus, addition: Addition) -> RawCorpus:
    """The rows of both. The newer texts, spans and gold take precedence.

    A project repeats this for its stored additions, so it matches nothing and keeps the order.
    """
    new, rows, receipt = addition.rows, earlier.judgments, replace(earlier.receipt, findings=())
    if count := len(addition.rejected):
        receipt = receipt.leaving_out(rows.take(addition.rejected), "rejected in a later export")
        note = f"Earlier judgments that are now rejected: {count:,}."
        receipt = receipt.noting(Finding("rejected_since", note))
    receipt = receipt.leaving_out(rows.take(addition.corrected), "corrected in a later export")
    stays = np.ones(len(rows), bool)
    stays[[*addition.corrected, *addition.rejected]] = False
    retold = text_column(earlier.markables, "document").isin(_retold(earlier, new))
    old = replace(
        overridden(earlier, new),
        judgments=rows[stays],
        markables=earlier.markables[~retold],
        comments=_missing_comments(earlier.comments, new.comments),
        rejected=pd.DataFrame(),
        receipt=receipt,
    )
    both = RawCorpus.merge([with_numbered_sources(old, new.receipt), new])
    declared = RawCorpus.merge([RawCorpus(markables=each.markables) for each in (new, old)])
    return replace(both, markables=declared.markables, choice=new.choice)


def overridden(earlier: RawCorpus, later: RawCorpus) -> RawCorpus:
    """The earlier rows, without the gold and texts of the items that the later ones have it for."""
    gold = ~_keys(earlier.gold).isin(_keys(_filled(later.gold, "label", "chain")))
    texts = ~_keys(earlier.texts).isin(_keys(_filled(later.texts, "text")))
    return replace(earlier, gold=earlier.gold[gold], texts=earlier.texts[texts])


def alike(one: Corpus, other: Corpus) -> bool:
    """Whether two corpora are the same, given that `other` has all the judgments of `one`."""
    tables = ("documents", "markables", "gold", "controls", "facts")
    return (
        len(one.judgments) == len(other.judgments)
        and [it.condition for it in one.questions] == [it.condition for it in other.questions]
        and len(one.comments) == len(other.comments)
        and one.machines[[*KEY, "label"]].equals(other.machines[[*KEY, "label"]])
        and all(getattr(one, name).equals(getattr(other, name)) for name in tables)
    )


def _check_related(earlier: Corpus, export: RawCorpus) -> None:
    if export.judgments.empty:
        return
    source = next((each.name for each in export.receipt.sources if each.rows), None)
    names = ("document", "markable", "annotator", "label")
    old = {name: earlier.judgments[name].cat.categories for name in names}
    new = {name: text_column(export.judgments, name).categories for name in names}
    if not any(old[name].isin(new[name]).any() for name in names[1:]):
        cause = f"It shares no {earlier.kind.noun}, annotator or label with the corpus."
        raise InputError(cause, APART, source)
    if (named := (new["document"] != "").any()) != (old["document"] != "").any():
        cause = "It names documents" if named else "It names no documents"
        remedy = "Export it with the same columns as before."
        cause += f", unlike the corpus, so no {earlier.kind.noun} would match."
        raise InputError(cause, remedy, source)
    before, now = (
        {each.question.casefold() for each in receipt.sources if each.question}
        for receipt in (earlier.receipt, export.receipt)
    )
    if before and now and not before & now:
        cause = f"It answers the question {min(now)!r}, and the corpus {min(before)!r}."
        raise InputError(cause, APART, source)


def _reversed(earlier: Corpus, export: RawCorpus) -> InputError | None:
    """The error for nested JSON whose items are the corpus's annotators, as a small batch may be
    read."""
    for each in export.receipt.sources:
        level = each.columns.get("markable")
        if {level, each.columns.get("annotator")} == {"outer_key", "inner_key"}:
            people = earlier.judgments["annotator"].cat.categories
            as_items, as_people = (
                people.isin(text_column(export.judgments, name).categories).any()
                for name in ("markable", "annotator")
            )
            if as_items and not as_people:
                cause = "The corpus's annotators were read as its items."
                return InputError(cause, f"Give --annotator-column {level}.", each.name)
    return None


def _without_ids() -> InputError:
    cause = "Its items are known by their lines alone, and it lacks earlier judgments."
    remedy = "Give the whole table in its earlier order, or let this one replace the corpus."
    return InputError(cause, remedy)


def _mistaken_ids(earlier: Corpus, export: RawCorpus) -> InputError | None:
    """The error for a short sheet whose first annotator's answers were mistaken for item ids, if
    that happened."""
    for each in export.receipt.sources if numbered_sheets(earlier.receipt) else ():
        if (header := each.columns.get("markable")) in earlier.judgments[
            "annotator"
        ].cat.categories:
            cause = f"Its column {header!r} looks like ids, but is an annotator's in the corpus."
            return InputError(
                cause, "Add these rows to the earlier sheet, and give that.", each.name
            )
    return None


def _stands_alone(export: RawCorpus) -> bool:
    """Whether its files can be read again without what the earlier ones showed."""
    return not any(
        each.date_order == "as before" or each.columns.get("annotator") == FILE
        for each in export.receipt.sources
    )


def _covers(export: RawCorpus, earlier: RawCorpus) -> bool:
    """Whether an export with all the earlier judgments also has all that went with them."""

    def worded(rows: RawCorpus) -> pd.Index:
        return _keys(_filled(rows.texts, "text")).append(_keys(_filled(rows.markables, "text")))

    def known(rows: RawCorpus, name: str) -> int:
        return int(rows.judgments[name].count()) if name in rows.judgments else 0

    undeclared = _keys(earlier.markables).difference(_keys(export.markables))
    old_gold, new_gold = (_filled(each.gold, "label", "chain") for each in (earlier, export))
    return bool(
        (undeclared.empty or undeclared.isin(_keys(export.judgments)).all())
        and texts_of(earlier.documents).keys() <= texts_of(export.documents).keys()
        and worded(earlier).isin(worded(export)).all()
        and _keys(old_gold).isin(_keys(new_gold)).all()
        and _missing_comments(earlier.comments, export.comments).empty
        and all(known(export, each) >= known(earlier, each) for each in _OPTIONAL)
    )


def _with_known_spellings(rows: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """The rows with the corpus's own classes spelled as it does, and as verdicts and fits do."""
    labels, known = text_column(rows, "label"), corpus.judgments["label"].cat.categories
    written = pd.Series(labels.categories, dtype="str")
    spelled = corpus.kind.spell(written, known)
    spelled = spelled.where(spelled.isin(corpus.kind.classes_in(known)), written)
    return rows.assign(label=recode(labels.codes, spelled))


def _retold(earlier: RawCorpus, export: RawCorpus) -> list[str]:
    """The documents whose text has changed."""
    old = texts_of(earlier.documents)
    return [
        name for name, text in texts_of(export.documents).items() if old.get(name, text) != text
    ]


def _keys(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([text_column(table, name) for name in (*_ITEM, "question")])


def _filled(table: pd.DataFrame, *names: str) -> pd.DataFrame:
    """The rows with text in any of these columns."""
    return table[np.any([text_column(table, name) != "" for name in names], axis=0)]


def _missing_comments(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    def keys(table: pd.DataFrame) -> pd.MultiIndex:
        names = ("document", "markable", "annotator", "kind", "text")
        columns = [np.asarray(text_column(table, name)) for name in names]
        return pd.MultiIndex.from_arrays([*columns, time_column(table).view(np.int64)])

    return old[~keys(old).isin(keys(new))]
