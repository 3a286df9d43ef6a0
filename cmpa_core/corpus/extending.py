"""Adding a newer export to a corpus. No judgment is counted twice, and none is lost."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cmpa_core.api.questions import corpus_of, kind_of
from cmpa_core.core.errors import InputError
from cmpa_core.corpus.columns import recode, text_column, time_column
from cmpa_core.corpus.doubts import doubts_on_adding
from cmpa_core.corpus.inputs import raw_inputs
from cmpa_core.corpus.machines import KEY
from cmpa_core.corpus.overlap import Overlap, find_overlap, find_rejected, spelled_like
from cmpa_core.corpus.raw import RawCorpus
from cmpa_core.corpus.renaming import texts_of, with_known_documents, with_numbered_sources
from cmpa_core.corpus.row_numbers import FILE, numbered_sheets, with_known_rows
from cmpa_core.corpus.sessions import has_sessions, with_people
from cmpa_core.corpus.tables import Corpus

_APART = "Start another project for it, or let it replace the corpus."


class Extension:
    """Builds the corpus that `earlier` becomes with an export, and says what the export was.

    Attributes:
        cumulative: It holds all of the earlier corpus, so that it can be read without it.
        news: It adds or changes something.
        refusal: Why a project should not take it in. It is not raised here, since what an
            earlier release took in must stay readable.
    """

    def __init__(self, earlier: Corpus) -> None:
        self._earlier = earlier
        self._export = RawCorpus()
        self.cumulative = self.news = False
        self.refusal: InputError | None = None

    def build(self, given: RawCorpus) -> Corpus:
        earlier = self._earlier
        given = _of_the_same_kind(earlier, given)
        named = with_known_documents(given, earlier.documents)
        if has_sessions(earlier.receipt):
            named = with_people(named, [*earlier.judgments["annotator"].cat.categories])
        placed = with_known_rows(named, earlier) if numbered_sheets(named.receipt) else named
        export = self._export = placed or named
        _check_related(earlier, export)
        overlap = find_overlap(earlier, export.judgments)
        rejected = find_rejected(earlier, overlap, export.rejected)
        alone = _alone(earlier, export, overlap)
        corpus = alone or _together(earlier, export, overlap, rejected)
        # Such files were read in the light of the earlier ones, and may not be readable alone.
        borrows = any(
            each.date_order == "as before" or each.columns.get("annotator") == FILE
            for each in export.receipt.sources
        )
        self.cumulative = alone is not None and export is given and not borrows
        self.news = bool((overlap.corrected | rejected).any()) or not _alike(earlier, corpus)
        unplaced = placed is None and bool(overlap.absent.any())
        self.refusal = _without_ids() if unplaced else _mistaken_ids(earlier, export)
        self.refusal = self.refusal or _reversed(earlier, export)
        return corpus

    def doubts(self) -> list[str]:
        """Why the export that was built may belong to another task."""
        return doubts_on_adding(self._earlier, self._export)


def _of_the_same_kind(earlier: Corpus, export: RawCorpus) -> RawCorpus:
    """The export, read as the corpus's kind of label unless it says another, which is refused."""
    before = "class" if earlier.anaphoric else earlier.kind.name
    now = export.choice.label_type
    if now not in (None, before, earlier.kind.name):
        cause = f"Its label type is {now}, and that of the corpus is {before}."
        raise InputError(cause, _APART)
    if earlier.kind.scale and not export.choice.scale:
        export = replace(export, choice=replace(export.choice, scale=earlier.kind.scale.stated))
    if now or before == "class":
        return export
    choice = replace(export.choice, label_type=before)
    return kind_of(choice).gather(replace(export, choice=choice))


def _check_related(earlier: Corpus, export: RawCorpus) -> None:
    if export.judgments.empty:
        return
    source = next((each.name for each in export.receipt.sources if each.rows), None)
    names = ("document", "markable", "annotator", "label")
    old = {name: earlier.judgments[name].cat.categories for name in names}
    new = {name: text_column(export.judgments, name).categories for name in names}
    if not any(old[name].isin(new[name]).any() for name in names[1:]):
        cause = f"It shares no {earlier.kind.noun}, annotator or label with the corpus."
        raise InputError(cause, _APART, source)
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
        raise InputError(cause, _APART, source)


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


def _alone(earlier: Corpus, export: RawCorpus, overlap: Overlap) -> Corpus | None:
    """The corpus of the export alone, if it contains everything that the earlier corpus has."""
    if overlap.absent.any() or overlap.rounded:
        return None
    corpus = corpus_of(export)
    items = corpus.find_items(earlier.markables)
    if (items < 0).any():
        return None
    worded = items[(earlier.markables["text"] != "").to_numpy()]
    whole = (
        texts_of(earlier.documents).keys() <= texts_of(corpus.documents).keys()
        and (corpus.markables["text"].take(worded) != "").all()
        and np.isin(items[earlier.gold["item"]], corpus.gold["item"]).all()
        and _missing_comments(earlier.comments, corpus.comments).empty
        and len(earlier.machines[KEY].merge(corpus.machines[KEY])) == len(earlier.machines)
        and all(
            corpus.judgments[name].count() >= earlier.judgments[name].count()
            for name in ("time", "seconds", "rating")
        )
    )
    return corpus if whole else None


def _together(
    earlier: Corpus, export: RawCorpus, overlap: Overlap, rejected: NDArray[np.bool_]
) -> Corpus:
    """The corpus of both. The export's texts, spans and gold take precedence where it has them.

    Controls and facts come from the export alone, since a project reads each export with its latest
    files of them.
    """
    old, rows = _as_raw(earlier, export, overlap, rejected), export.judgments
    # Keep the earlier spellings of classes, which verdicts and earlier fits use.
    if earlier.kind.open_classes:
        rows = rows.assign(label=spelled_like(earlier, text_column(rows, "label")))
    receipt = export.receipt.leaving_out(rows[overlap.known], "already in an earlier export")
    both = RawCorpus.merge([old, replace(export, judgments=rows[~overlap.known], receipt=receipt)])
    declared = RawCorpus.merge([RawCorpus(markables=each.markables) for each in (export, old)])
    corpus = corpus_of(replace(both, markables=declared.markables))
    items = corpus.find_items(earlier.gold).astype(np.int32)
    gold = pd.concat([earlier.gold.assign(item=items)[items >= 0], corpus.gold])
    gold = gold.drop_duplicates("item", keep="last").sort_values("item", ignore_index=True)
    return replace(corpus, gold=gold)


def _as_raw(
    earlier: Corpus, export: RawCorpus, overlap: Overlap, rejected: NDArray[np.bool_]
) -> RawCorpus:
    """The earlier corpus as a reader would hand it over, without gold and what is superseded."""
    rows, texts = earlier.judgments, texts_of(earlier.documents)
    retold = [
        name for name, text in texts_of(export.documents).items() if texts.get(name, text) != text
    ]
    if len(stranded := rows["document"][rows["document"].isin(retold) & overlap.absent]):
        cause = f"The text of {stranded.iloc[0]!r} has changed, and some of its judgments are gone."
        raise InputError(cause, "Let a complete export replace the corpus.")
    judgments = rows.assign(label=_full_labels(rows), validation=rows["mode"] == "validation")
    receipt = replace(earlier.receipt, findings=(), controls=0)
    receipt = receipt.leaving_out(rows[rejected], "rejected in a later export")
    if rejected.any():
        receipt = receipt.noting(f"Earlier judgments that are now rejected: {rejected.sum():,}.")
    raw = RawCorpus(
        judgments=judgments.drop(columns=["item", "mode", "argument"])[
            ~(overlap.corrected | rejected)
        ],
        documents=earlier.documents,
        markables=earlier.markables[~earlier.markables["document"].isin(retold)],
        comments=_missing_comments(earlier.comments, export.comments).drop(columns="item"),
        receipt=receipt.leaving_out(rows[overlap.corrected], "corrected in a later export"),
        fixed_kind="anaphora" if earlier.anaphoric else "",
        machines=earlier.machines[~earlier.machines["document"].isin(retold)].drop(columns="item"),
        inputs=raw_inputs(earlier.inputs, earlier.markables),
    )
    return with_numbered_sources(raw, export.receipt)


def _full_labels(judgments: pd.DataFrame) -> pd.Categorical:
    """The labels, with the argument of each `PR` back in its brackets."""
    label, argument = judgments["label"].cat, judgments["argument"].cat
    spellings = label.categories.append("PR(" + argument.categories + ")")
    argued = argument.codes.to_numpy(np.int64) + len(label.categories)
    codes = np.where(judgments["argument"] != "", argued, label.codes)
    return recode(codes, pd.Series(spellings, dtype="str"))


def _missing_comments(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    def keys(table: pd.DataFrame) -> pd.MultiIndex:
        names = ("document", "markable", "annotator", "kind", "text")
        columns = [np.asarray(text_column(table, name)) for name in names]
        return pd.MultiIndex.from_arrays([*columns, time_column(table).view(np.int64)])

    return old[~keys(old).isin(keys(new))]


def _alike(one: Corpus, other: Corpus) -> bool:
    """Whether two corpora are the same, given that `other` has all the judgments of `one`."""
    tables = ("documents", "markables", "gold", "controls", "facts")
    return (
        len(one.judgments) == len(other.judgments)
        and len(one.comments) == len(other.comments)
        and one.machines[[*KEY, "label"]].equals(other.machines[[*KEY, "label"]])
        and all(getattr(one, name).equals(getattr(other, name)) for name in tables)
    )
