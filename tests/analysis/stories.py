"""Small anaphoric corpora with text."""

import pandas as pd

from cmpa_core.api.questions import corpus_of
from cmpa_core.corpus import RawCorpus


def story(answers, hidden=(), spans=None):
    """Markable `m3` is word 3, or `spans[3]`, and is given `answers[3]`.

    An answer is a label that four players agree on, or a list with each player's.
    """
    spans = spans or [(at, at) for at in range(len(answers))]
    judgments = [
        ("story", f"m{at}", f"player{player}", label, "story.xml", 1)
        for at, answer in enumerate(answers)
        for player, label in enumerate([answer] * 4 if isinstance(answer, str) else answer)
    ]
    markables = [("story", f"m{at}", *span, at in hidden) for at, span in enumerate(spans)]
    tokens = [f"w{at}" for at in range(max(end for _, end in spans) + 1)]
    columns = ["document", "markable", "annotator", "label", "source", "line"]
    return corpus_of(
        RawCorpus(
            judgments=pd.DataFrame(judgments, columns=columns),
            documents=pd.DataFrame([{"document": "story", "tokens": tokens, "sentences": [0]}]),
            markables=pd.DataFrame(
                markables, columns=["document", "markable", "start", "end", "hidden"]
            ),
            fixed_kind="anaphora",
        )
    )
