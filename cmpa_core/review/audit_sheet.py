"""An audit's sample as a sheet to fill in, and the checks in one that comes back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis.text.passages import FOCUS, PLAIN, Stretch, passage
from cmpa_core.analysis.wording import markable_words
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import Corpus, RawCorpus
from cmpa_core.corpus.columns import counted, error_at, first_of
from cmpa_core.model.arrays import Ints
from cmpa_core.readers.headers import listed
from cmpa_core.readers.plain_table import TableGiven, read_table
from cmpa_core.review.audit import KEY, Audit, Checks
from cmpa_core.review.verdicts import Verdict, checked, known_classes

_MOST_EARLIER, _MOST_IN_CONTEXT, _LONGEST_WORDS = 60, 25, 40


def blank_sheet(corpus: Corpus, items: Ints) -> pd.DataFrame:
    """`markable`, `text` and an empty `label`, and nothing that a fit, gold or a machine says.

    `document` is added where there are documents. Where labels are links, `earlier` has the ids to
    link to.
    """
    sheet = corpus.markables[KEY].take(items).reset_index(drop=True)
    sheet = sheet.assign(text=[_text(corpus, item) for item in items], label="")
    if any(map(corpus.kind.antecedents_of, corpus.judgments["label"].cat.categories)):
        sheet["earlier"] = [_ids_before(corpus, item) for item in items]
    return sheet if (sheet["document"] != "").any() else sheet.drop(columns="document")


def in_context(corpus: Corpus, item: int) -> list[Stretch]:
    """An item's text. In a document, the sentences before it stand in for the model's hints."""
    start, ends = corpus.markables["start"].iloc[item], corpus.markables["end"].to_numpy()
    near = _before(corpus, item)[:_MOST_IN_CONTEXT].tolist() if start >= 0 else []
    return passage(corpus, item, {each: PLAIN for each in near if ends[each] < start})


def _text(corpus: Corpus, item: int) -> str:
    stretches = in_context(corpus, item)
    return "".join(f"[[{text}]]" if role == FOCUS else text for text, role, _ in stretches)


def _before(corpus: Corpus, item: int) -> Ints:
    """The items before this one in its document, the nearest first."""
    markables = corpus.markables
    own = (markables["document"] == markables["document"].iloc[item]) & ~markables["hidden"]
    return np.flatnonzero(own.to_numpy()[:item])[::-1]


def _ids_before(corpus: Corpus, item: int) -> str:
    markables, near = corpus.markables, _before(corpus, item)[:_MOST_EARLIER]
    words = markable_words(corpus, list(near), _LONGEST_WORDS)
    return " | ".join(map("{}: {}".format, markables["markable"].take(near), words))


class Filled(NamedTuple):
    """The audit that a sheet belongs to, its checks, and notes on rows that are none."""

    audit: Audit
    checks: Checks
    findings: list[Finding]


def filled_rows(given: TableGiven) -> pd.DataFrame:
    """The rows of a sheet that have a label."""
    rows = read_table(given, ["markable", "label"], ["document", "text"])
    return rows[rows["label"] != ""]


def read_checks(
    rows: pd.DataFrame, audits: Sequence[Audit], corpus: Corpus, *, new_classes: bool = False
) -> Filled:
    """Match `filled_rows` with the audit that drew most of them, the first among equals.

    Raises:
        InputError: If there is no check, an item has two, or a label is not possible. A class
            that nobody used may be a typing mistake, and needs `new_classes`.
    """
    if not audits:
        raise InputError("No sample has been drawn.", "Draw one, and fill in its labels.")
    rows = rows[~rows["label"].str.lower().isin(corpus.kind.blanks)]
    if rows.empty:
        raise InputError("No row has a label.", "Fill in the column label, and save the file.")
    matches = ((each, _places(rows, each.sample, corpus)) for each in audits)
    audit, places = max(matches, key=lambda match: int((match[1] >= 0).sum()))
    strays, rows = rows[places < 0], rows[places >= 0]
    if rows.empty:
        cause = f"No row is of a sample that was drawn, such as {first_of(strays['markable'])}."
        raise error_at(strays, cause, "Check the file and the project.")
    keys = audit.sample[KEY].take(places[places >= 0]).set_axis(rows.index)
    rows = corpus.kind.gather(RawCorpus(gold=rows.assign(**keys))).gold.astype({"label": "str"})
    rows = rows.assign(label=_parsed(rows, corpus))
    rows = rows.drop_duplicates([*KEY, "label"])
    if len(twice := rows[rows.duplicated(KEY)]):
        raise error_at(twice, f"{first_of(twice['markable'])} has two labels.", "Keep one.")
    if not new_classes:
        _refuse_new_classes(rows, corpus, audit)
    checks = {(document, name): label for document, name, label in rows[[*KEY, "label"]].to_numpy()}
    what = "Rows that were not drawn for the sample, and are not counted"
    return Filled(audit, checks, counted("audit_strays", what, strays["markable"]))


def _places(rows: pd.DataFrame, sample: pd.DataFrame, corpus: Corpus) -> Ints:
    """Each row's place in the sample, or -1.

    A spreadsheet may have made 7 of `007`, or a date of `3-4`. A row whose id the corpus lacks is
    therefore found by the id as a number, or else by its text, if only one item has that.
    """
    if not (rows["document"] != "").any():
        sample = sample.assign(document="", item=corpus.find_items(sample))
        there = rows["markable"].isin(corpus.markables["markable"]).to_numpy()
    else:
        sample = sample.assign(item=corpus.find_items(sample))
        there = corpus.find_items(rows) >= 0
    texts = corpus.markables["text"].reindex(sample["item"], fill_value="").str.strip()
    places = _find(rows[KEY], sample[KEY])
    as_numbers = (table[KEY].apply(_as_number) for table in (rows, sample))
    by_text = np.where(rows["text"] == "", -1, _find(rows[["text"]], texts.to_frame()))
    for found in (_find(*as_numbers), by_text):
        places = np.where((places < 0) & ~there, found, places)
    return places


def _find(keys: pd.DataFrame, among: pd.DataFrame) -> Ints:
    """Where each row of `keys` is, or -1 unless it is there exactly once."""
    single = among.assign(place=np.arange(len(among))).drop_duplicates(list(among), keep=False)
    return keys.merge(single, how="left")["place"].fillna(-1).to_numpy(np.int64)


def _as_number(ids: "pd.Series[str]") -> "pd.Series[str]":
    """Without the apostrophe that keeps a cell from running, and with one spelling a number."""
    ids = ids.str.removeprefix("'").str.lower()
    numbers = pd.to_numeric(ids, errors="coerce").astype(np.float64)
    return ids.where(numbers.isna(), numbers.astype("str"))


def _parsed(rows: pd.DataFrame, corpus: Corpus) -> list[str]:
    """The labels as the corpus spells them. Only a link needs checking for each of its items."""
    spelled: dict[str, str] = {}
    for at, (document, markable, label) in enumerate(rows[[*KEY, "label"]].to_numpy()):
        if label in spelled and not corpus.kind.antecedents_of(spelled[label]):
            continue
        try:
            verdict = Verdict(document=document, markable=markable, kind="choose", labels=(label,))
            spelled[label] = checked(verdict, corpus).labels[0]
        except InputError as error:
            raise error_at(rows[at:], error.cause, error.remedy) from None
    return [spelled[label] for label in rows["label"]]


def _refuse_new_classes(rows: pd.DataFrame, corpus: Corpus, audit: Audit) -> None:
    classes_in = corpus.kind.classes_in
    known = classes_in(pd.Index([*known_classes(corpus), *audit.checks.values()]))
    for name in classes_in(pd.Index(rows["label"])).difference(known):
        using = rows[[name in classes_in(pd.Index([label])) for label in rows["label"]]]
        remedy = f"They used {listed(list(known))}. Correct it, or allow it with --new-classes."
        raise error_at(using, f"No annotator used {name!r}.", remedy)
