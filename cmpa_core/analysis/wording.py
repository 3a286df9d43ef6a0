"""Ids, labels and counts as people read them. Everything here is plain text, never markup."""

import re
from collections.abc import Sequence

import pandas as pd

from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus

FLAG_NAMES = {
    "spammer": "Spammer",
    "watch": "Watch",
    "ok": "OK",
    "too_little_data": "Cannot be assessed",
}
COMMENT_NAMES = {
    "parse_error": "the markable is wrongly bounded",
    "not_selectable": "its antecedent could not be selected",
    "out_of_context_window": "its antecedent was out of view",
    "discourse_diexis": "it refers to a clause or an event",
    "nearest_mention_embedding": "the nearest mention is embedded in another",
    "ambiguous": "it is ambiguous",
    "non_referring": "it does not refer",
    "bridge": "it is a bridging reference",
    "quantifier": "it is a quantifier",
}
_LONGEST_ID = 20
_TIGHT = re.compile(
    r" (?=[,.;:!?)\]’”]++(?![\w\[])|(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b)|(?<=[(\[‘“]) "
)


def noun(corpus: Corpus) -> str:
    """What the thing judged is called."""
    return corpus.kind.noun


def reason_in_words(reason: str, noun: str) -> str:
    """Word a reason for leaving rows out as a page or the terminal shows it.

    Programs read the reasons in files, so there they say "markable" for every corpus.

    Args:
        reason: As the receipt has it.
        noun: What the corpus calls the thing judged.

    Returns:
        The reason with that noun.
    """
    return reason.replace("markable", noun)


def counted(count: int, singular: str, plural: str = "") -> str:
    """`1 markable`, `1,200 markables`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def chance(probability: float) -> str:
    """A percentage that is never rounded to certainty."""
    if 0 < probability < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= probability < 1 else f"{probability:.0%}"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def join_tokens(spaced: str) -> str:
    """Tokens joined by spaces, without the spaces that print leaves out around punctuation."""
    return _TIGHT.sub("", spaced)


def short_ids(ids: pd.Index) -> pd.Index:
    """Long ids cut to the shortest prefix, of eight characters or more, that keeps them
    distinct."""
    long = ids.str.len() > _LONGEST_ID
    for length in range(8, _LONGEST_ID):
        short = ids.where(~long, ids.str.slice(0, length) + "…")
        if short.is_unique:
            return short
    return ids


def class_name(corpus: Corpus, kind: str) -> str:
    """`discourse new (DN)`; in classification, the class as it is."""
    return corpus.kind.class_name(kind)


@once
def document_titles(corpus: Corpus) -> dict[str, str]:
    """A distinct title for each document: its own where it has one, else its id."""
    ids, titles = corpus.documents["document"], corpus.documents["title"]
    titles = titles.where(titles != "", ids)
    titles = titles.where(~titles.duplicated(keep=False), titles + " (" + ids + ")")
    return dict(zip(ids, titles, strict=True))


def markable_words(corpus: Corpus, items: Sequence[int], length: int = 80) -> list[str]:
    """Each item's words, or its id where it has none."""
    texts, names = corpus.markables["text"].array, corpus.markables["markable"].array
    return [clipped(join_tokens(texts[item]), length) or names[item] for item in items]


def antecedent_items(corpus: Corpus, document: str, label: str) -> list[int]:
    """The known markables that a label links to, in text order."""
    found = (corpus.find_item(document, name) for name in corpus.kind.antecedents_of(label))
    return sorted(item for item in found if item is not None)


def describe_label(corpus: Corpus, document: str, label: str) -> str:
    """A label in words, with each antecedent shown by its text."""
    if not label:
        return label
    names = corpus.kind.antecedents_of(label)
    if not names:
        return class_name(corpus, label)
    known = antecedent_items(corpus, document, label)
    unknown = [name for name in names if corpus.find_item(document, name) is None]
    quoted = [f"“{words}”" for words in markable_words(corpus, known, 48) + unknown]
    (of_class,) = corpus.kind.classes_of(pd.Index([label]))
    return f"refers to {' + '.join(quoted)} ({of_class})"


def describe_labels(corpus: Corpus, documents: Sequence[str], labels: Sequence[str]) -> list[str]:
    """`describe_label` for a page of rows."""
    known, pairs = _described(corpus), list(zip(documents, labels, strict=True))
    known |= {pair: describe_label(corpus, *pair) for pair in pairs if pair not in known}
    return [known[pair] for pair in pairs]


@once
def _described(_: Corpus) -> dict[tuple[str, str], str]:
    """Those shown so far, since a page shows the same rows after every click."""
    return {}
