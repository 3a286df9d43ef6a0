"""The resolver with its defaults, on documents that it has not seen."""

import resource
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from cmpa_core import resolver, score
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.resolver import files


def litbank(train: Path, test: Path, out: Path, seed: int = 0) -> None:
    """Train on TRAIN, leave the model in OUT, and score it on TEST as `cmpa score` does."""
    print(resolver.train(train, out=out, seed=seed))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # Linux counts in kB
    print(f"Training: {time.process_time():.0f} CPU seconds, at most {megabytes:.0f} MB")
    for given in (True, False):
        documents = resolver.predict(out, test, given_mentions=given)
        with TemporaryDirectory() as folder:
            resolver.write(documents, response := Path(folder, "response.conll"))
            table = score(test, response).set_index("metric")
        table.loc["mentions"] = detection(files.read([test], plain_text=False).documents, documents)
        print(f"Mentions {'given' if given else 'found'}\n{(100 * table).round(1)}")


def detection(
    key: Sequence[Document], response: Sequence[Document], kinds: Sequence[str] | None = None
) -> "pd.Series[float]":
    """Recall, precision and F1 of exact spans: all of them, or those of some classes."""
    wanted, given = (
        {
            (at, mention.span)
            for at, document in enumerate(side)
            for mention in document.mentions
            if kinds is None or mention.kind in kinds
        }
        for side in (key, response)
    )
    sizes = {"recall": len(wanted), "precision": len(given), "f1": (len(wanted) + len(given)) / 2}
    return pd.Series({name: len(wanted & given) / max(size, 1) for name, size in sizes.items()})
