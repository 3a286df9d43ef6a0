"""Machines' labels, such as a language model's.

They are kept in a table of their own, and are matched to a corpus only after it has been built from
people's judgments. So a machine adds no item, class or spelling, and changes nothing about people.
"""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.columns import (
    SHOWN_CHARACTERS,
    column,
    counted,
    first_of,
    text_column,
    time_column,
)
from cmpa_core.corpus.controls import spelled_for
from cmpa_core.corpus.markables import attach_items
from cmpa_core.corpus.raw import RawCorpus
from cmpa_core.corpus.tables import Corpus

KEY = ["machine", "document", "markable"]

_YES_AND_NO = (("yes", "no"), ("true", "false"), ("1", "0"))
_MACHINES_FILE = re.compile(r"(?i)(?<![a-z])(machines|llms?|predictions)(?![a-z])")
# Claude is a person's name too, so these need a version after them.
_MODEL_NAME = re.compile(
    r"(?i)(?<![a-z])(chatgpt|(gpt|claude|gemini|gemma|llama|mistral|qwen|deepseek)"
    r"[-_ ]?(v?\d|pro|flash|opus|sonnet|haiku))"
)


def as_machine_rows(judgments: pd.DataFrame) -> pd.DataFrame:
    """Judgments as a reader gives them, in the form of `RawCorpus.machines`, the latest last."""
    names = {"machine": "annotator"} | {n: n for n in ("document", "markable", "label", "source")}
    names |= {"question": "question"} if "question" in judgments else {}
    rows = pd.DataFrame({new: text_column(judgments, old) for new, old in names.items()})
    rows = rows.astype("str").assign(line=column(judgments, "line", "int32", 0))
    order = np.argsort(time_column(judgments).view(np.int64), kind="stable")
    return rows.take(order[~column(judgments, "validation", "bool", False)[order]])


def with_marked_apart(raw: RawCorpus, marked: Collection[str]) -> RawCorpus:
    """Move the judgments of the annotators who are marked as machines to `raw.machines`."""
    if not marked:
        return raw
    theirs = np.asarray(text_column(raw.judgments, "annotator").isin(list(marked)))
    rows = raw.judgments[theirs]
    if rows.empty:
        return raw
    return replace(
        raw,
        judgments=raw.judgments[~theirs].reset_index(drop=True),
        machines=pd.concat([as_machine_rows(rows), raw.machines], ignore_index=True),
        receipt=raw.receipt.leaving_out(rows, "by a machine, so kept apart from people's"),
    )


def refuse_only_machines(raw: RawCorpus) -> None:
    """Refuse tables that have machines' labels and no person's."""
    if raw.judgments.empty and not raw.machines.empty:
        remedy = "Machines are compared with people, so add some people's judgments."
        raise InputError("Every label is a machine's.", remedy)


def with_machines(corpus: Corpus, raw: pd.DataFrame) -> Corpus:
    """The corpus with the machines' labels that readers handed over, and notes on doubtful ones.

    Of a machine's several labels for one markable, the last counts.
    """
    if raw.empty:
        return corpus
    rows = pd.DataFrame({name: text_column(raw, name) for name in (*KEY, "label", "source")})
    rows = rows.astype("str").assign(line=column(raw, "line", "int32", 0))
    rows = rows[(rows[["machine", "markable", "label"]] != "").all(axis=1)]
    limits.check_limit(rows["machine"].nunique(), limits.MAX_MACHINES, "machines", None)
    codes, written = pd.factorize(rows["label"])
    spelled = spelled_for(corpus, pd.Series(written, dtype="str")).take(codes).set_axis(rows.index)
    unread = rows["label"][spelled == ""]
    notes = counted("machine_labels_unread", "Machines' labels that cannot be read", unread)
    meant = {word: label for word, label in _yes_and_no(corpus).items() if word != label.lower()}
    if len(reworded := spelled.str.lower().map(meant).dropna()):
        pairs = reworded.groupby(spelled).first().items()
        said = ", ".join(f"{word!r} as {label!r}" for word, label in pairs)
        text = f"Machines' labels were read as people write them: {said}."
        notes.append(Finding("machine_labels_reworded", text))
        spelled = spelled.mask(spelled.index.isin(reworded.index), reworded)
    rows = attach_items(rows.assign(label=spelled)[spelled != ""], corpus.markables)
    rows = rows.drop_duplicates(KEY, keep="last").sort_values(KEY, ignore_index=True)
    receipt = corpus.receipt.noting(*notes, *_doubts(corpus, rows))
    return replace(corpus, machines=rows, receipt=receipt)


def _yes_and_no(corpus: Corpus) -> dict[str, str]:
    """Where people answer only yes or no, their label for each usual way of writing either."""
    theirs = {label.lower(): label for label in corpus.judgments["label"].cat.categories}
    own = next((pair for pair in _YES_AND_NO if {*pair} == {*theirs}), None)
    if own is None:
        return {}
    return {word: theirs[own[side]] for pair in _YES_AND_NO for side, word in enumerate(pair)}


def noting_likely_machines(corpus: Corpus) -> Corpus:
    """The corpus with a note if its files' or annotators' names suggest that machines vote."""
    read = [each.name.rpartition("/")[2] for each in corpus.receipt.sources if each.rows]
    # A lone file, or one whose machines are marked, holds people's labels whatever its name.
    pooled = len(read) > 1 and not corpus.machine_names
    files = [*filter(_MACHINES_FILE.search, read)] if pooled else []
    names = [*filter(_MODEL_NAME.search, corpus.judgments["annotator"].cat.categories)]
    if not (suspects := files or names):
        return corpus
    text = (
        f"{suspects[0][:SHOWN_CHARACTERS]!r} was read as "
        + ("people's labels" if files else "a person")
        + ", but its name suggests a machine. Machines share their errors and can outvote people."
    )
    remedy = (
        "To keep them apart, give their file as Machine labels (--machines FILE), or mark them "
        "(--mark-machine ID)."
    )
    note = Finding("likely_machine", text, remedy=remedy)
    return replace(corpus, receipt=corpus.receipt.noting(note))


def noting_unknown(corpus: Corpus, marked: Collection[str]) -> Corpus:
    """The corpus with a note on the marked names that none of its annotators has."""
    unknown = pd.Series([name for name in marked if name not in corpus.machine_names], dtype="str")
    what = "Annotators to mark as machines who are not in the corpus"
    notes = counted("marked_machine_unknown", what, unknown)
    return replace(corpus, receipt=corpus.receipt.noting(*notes)) if notes else corpus


def _doubts(corpus: Corpus, rows: pd.DataFrame) -> list[Finding]:
    noun, judgments = corpus.kind.noun, corpus.judgments
    names, placed = rows["machine"].drop_duplicates(), rows[rows["item"] >= 0]
    notes = counted(
        "machine_named_as_person",
        "Machines with the name of a person, who still votes unless marked as a machine",
        names[names.isin(judgments["annotator"].cat.categories)],
    )
    if len(lost := rows[~rows["machine"].isin(placed["machine"])]):
        text = (
            f"The machine {first_of(lost['machine'])} labelled no {noun} that people judged. "
            f"It has ids such as {first_of(lost['markable'])}, and the judgments "
            f"{first_of(corpus.markables['markable'])}."
        )
        notes.append(Finding("machine_other_ids", text))
    foreign = corpus.kind.foreign(placed["label"], judgments["label"].cat.categories)
    what = "Machines' labels that no person used, which count as wrong"
    return notes + counted("machine_labels_unused", what, placed["label"][foreign])
