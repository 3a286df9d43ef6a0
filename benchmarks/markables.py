"""How many of a corpus's markables the pipeline proposes, by exact span.

Each document is turned back into plain text, so that splitting it is part of the test. Spans are
compared by their letters, since the tokens may differ. Hidden markables count as wrong ones.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import pandas as pd
import typer

from cmpa_core import Corpus, load
from cmpa_core.analysis.wording import join_tokens
from cmpa_core.kinds.anaphora.pipeline import parse_text


def letter_spans(tokens: Sequence[str], spans: Iterable[tuple[int, int]]) -> set[tuple[int, int]]:
    """Spans of tokens as spans of the text without its spaces."""
    before = list(accumulate((len("".join(token.split())) for token in tokens), initial=0))
    return {(before[start], before[end + 1]) for start, end in spans}


def scores(corpus: Corpus) -> pd.DataFrame:
    """Precision, recall and F1 in percent, for each document and for all."""
    shown = corpus.markables.query("not hidden and start >= 0")
    counts = {}
    for name, tokens, starts in corpus.documents[["document", "tokens", "paragraphs"]].to_numpy():
        paragraphs = (tokens[start:end] for start, end in pairwise([*starts, len(tokens)]))
        text = "\n\n".join(join_tokens(" ".join(each)) for each in paragraphs)
        parsed = parse_text(name, text).document
        own = shown[shown["document"] == name]
        true = letter_spans(tokens, zip(own["start"], own["end"], strict=True))
        proposed = letter_spans(parsed.tokens, (each.span for each in parsed.mentions))
        counts[name] = len(true), len(proposed), len(true & proposed)
    table = pd.DataFrame.from_dict(counts, "index", columns=["markables", "proposed", "right"])
    table.loc["all"] = table.sum()
    return table.assign(
        precision=100 * table["right"] / table["proposed"],
        recall=100 * table["right"] / table["markables"],
        f1=200 * table["right"] / (table["proposed"] + table["markables"]),
    )


def main(corpora: list[Path]) -> None:
    """Score the pipeline on each folder of MAS-XML."""
    for path in corpora:
        print(path.name, scores(load(path)).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    typer.run(main)
