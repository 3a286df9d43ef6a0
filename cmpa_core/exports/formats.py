"""The formats of a release. The command, the page and the API all work from `FORMATS`."""

import io
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd

from cmpa_core.analysis.fitted import Fitted
from cmpa_core.analysis.schools import school_of
from cmpa_core.analysis.wording import noun
from cmpa_core.exports import label_tables
from cmpa_core.exports.block_lists import PLATFORMS, Platform, block_list
from cmpa_core.exports.delimited import write_csv
from cmpa_core.exports.spreadsheet import spreadsheet_csv
from cmpa_core.kinds.anaphora.formats.chainfiles import (
    Document,
    Written,
    conll2012,
    conllua,
    corefud,
    jsonlines,
)
from cmpa_core.kinds.anaphora.formats.chainfiles.losses import Loss, in_words
from cmpa_core.kinds.anaphora.formats.entities import documents_of
from cmpa_core.review.curation import Curation
from cmpa_core.review.work_lists import ask_again, retraining_list

Family = Literal["labels", "chains", "schools", "record", "crowd"]
_GONE = "only the verdicts file has a place for that"


class Exported(NamedTuple):
    """A file's bytes, and sentences on anything that its format could not hold."""

    content: bytes
    losses: list[str]


@dataclass(frozen=True)
class Format:
    """One file of a release. `name` is what `--format` takes."""

    name: str
    file: str
    family: Family
    title: str
    purpose: str
    render: Callable[[Curation], Exported]

    def obstacle(self, fitted: Fitted) -> str:
        """Why this fit cannot be written in this format; empty if it can."""
        corpus = fitted.corpus
        if self.family == "schools" and school_of(fitted).max() < 0:
            return "No schools of thought were found among these annotators."
        if self.family != "chains" or (corpus.kind.has_chains and corpus.has_text):
            return ""
        if not corpus.kind.has_chains:
            return "These labels are classes, which make no coreference chains."
        return (
            "Chain formats mark spans in the documents' text, and this corpus has none. "
            "The labels files give each markable's chain."
        )


def _csv(table: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    write_csv(table, file)
    return file.getvalue()


def _json_lines(records: Iterable[dict[str, Any]]) -> bytes:
    encode = json.JSONEncoder(allow_nan=False).encode
    return "".join(f"{encode(record)}\n" for record in records).encode()


def _without_a_label(curation: Curation, filled: int = 0) -> list[str]:
    """Sentences on the markables that have no label, and so appear in no file of labels or
    chains. A machine has `filled` in some of them."""
    thing, markables = noun(curation.corpus), curation.corpus.markables
    labelled = ~markables["hidden"].to_numpy()[curation.labels["item"]]
    unlabelled = Loss(f"{thing} that nobody judged", f"{thing}s that nobody judged", "no label")
    orphan = Loss(f"verdict whose {thing} has gone", f"verdicts whose {thing}s have gone", _GONE)
    missing = int((~markables["hidden"]).sum() - labelled.sum()) - filled
    return in_words({unlabelled: missing, orphan: len(curation.orphans)})


def _labels(content: Callable[[Curation], bytes]) -> Callable[[Curation], Exported]:
    def render(curation: Curation) -> Exported:
        filled = int((label_tables.filled_rows(curation)["item"] >= 0).sum())
        return Exported(content(curation), _without_a_label(curation, filled))

    return render


def _plain(table: Callable[[Curation], pd.DataFrame]) -> Callable[[Curation], Exported]:
    return lambda curation: Exported(_csv(table(curation)), [])


def _chains(write: Callable[[list[Document]], Written]) -> Callable[[Curation], Exported]:
    def render(curation: Curation) -> Exported:
        documents, lost = documents_of(curation)
        text, losses = write(documents)
        return Exported(text.encode(), [*losses, *in_words(lost), *_without_a_label(curation)])

    return render


def _block_list_for(platform: Platform) -> Format:
    def render(curation: Curation) -> Exported:
        blocked = block_list(curation.rulings, curation.corpus)
        return Exported(*platform.write(list(blocked["annotator"])))

    name, title = platform.format, f"Block list for {platform.name}"
    return Format(name, f"{name}.{platform.suffix}", "crowd", title, platform.use, render)


_ALL = (
    Format(
        "labels-csv",
        "labels.csv",
        "labels",
        "Labels, CSV",
        "One label a row, with its confidence and whether the model or a person gave it.",
        _labels(
            lambda each: _csv(
                label_tables.flattened(label_tables.label_rows(each), "other_readings")
            )
        ),
    ),
    Format(
        "labels-jsonl",
        "labels.jsonl",
        "labels",
        "Labels, JSON lines",
        "The same, one record a line, so that ids such as 007 stay text in any program.",
        _labels(lambda each: _json_lines(label_tables.records(label_tables.label_rows(each)))),
    ),
    Format(
        "spreadsheet",
        "labels-for-spreadsheets.csv",
        "labels",
        "Labels for a spreadsheet",
        "For Excel, with texts and notes. An apostrophe keeps text from running as a formula.",
        _labels(lambda each: spreadsheet_csv(label_tables.readable_rows(each))),
    ),
    Format(
        "soft-labels-csv",
        "soft-labels.csv",
        "labels",
        "Soft labels, CSV",
        "Every reading with its weight, to train on the doubt too. A verdict replaces the weights.",
        _labels(lambda each: _csv(label_tables.soft_label_rows(each))),
    ),
    Format(
        "soft-labels-jsonl",
        "soft-labels.jsonl",
        "labels",
        "Soft labels, JSON lines",
        "The same, with all the rival readings in one record.",
        _labels(lambda each: _json_lines(label_tables.soft_label_records(each))),
    ),
    Format(
        "conll-ua",
        "chains.conllua",
        "chains",
        "CoNLL-UA",
        "The fullest, with non-referring markables and split antecedents. "
        "For the Universal Anaphora scorer.",
        _chains(conllua.write),
    ),
    Format(
        "corefud",
        "chains.conllu",
        "chains",
        "CorefUD",
        "CoNLL-U with entities and split antecedents. For Udapi and the CorefUD scorer.",
        _chains(corefud.write),
    ),
    Format(
        "conll-2012",
        "chains.conll",
        "chains",
        "CoNLL-2012",
        "Plain chains, as in OntoNotes. For the reference scorer and most annotation tools.",
        _chains(conll2012.write),
    ),
    Format(
        "resolver-jsonl",
        "chains.jsonl",
        "chains",
        "Resolver JSON lines",
        "Sentences and clusters, a document a line. For training a coreference resolver.",
        _chains(jsonlines.write),
    ),
    Format(
        "school-labels",
        "school-labels.csv",
        "schools",
        "Each school's labels",
        "A row for each school that answered, with its own label. Verdicts do not change these.",
        _plain(lambda each: each.analysis.school_labels.drop(columns="item")),
    ),
    Format(
        "verdicts-csv",
        "verdicts.csv",
        "record",
        "Verdicts, CSV",
        "Who decided what, when and why, also about things that have since left the corpus.",
        lambda each: Exported(
            _csv(label_tables.flattened(label_tables.verdict_rows(each), "labels")), []
        ),
    ),
    Format(
        "verdicts-jsonl",
        "verdicts.jsonl",
        "record",
        "Verdicts, JSON lines",
        "The same, one record a line.",
        lambda each: Exported(
            _json_lines(label_tables.records(label_tables.verdict_rows(each))), []
        ),
    ),
    Format(
        "block-list",
        "block-list.csv",
        "crowd",
        "Block list",
        "The annotators whom a person confirmed as spammers. --exclude reads it.",
        _plain(lambda each: block_list(each.rulings, each.corpus)),
    ),
    *map(_block_list_for, PLATFORMS),
    Format(
        "retraining",
        "retraining.csv",
        "crowd",
        "Retraining list",
        "Honest annotators with the class that they clearly miss more often than most.",
        _plain(retraining_list),
    ),
    Format(
        "ask-again",
        "ask-again.csv",
        "crowd",
        "Ask again",
        "The undecided labels that a few more judgments would help most.",
        _plain(lambda each: ask_again(each.analysis, each.decided["item"]).drop(columns="item")),
    ),
)
FORMATS = {each.name: each for each in _ALL}
