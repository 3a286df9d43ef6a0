"""Training and predicting, from the user's inputs. PyTorch is imported only once they are read."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.resolver import manifest
from cmpa_core.resolver.documents import Input, to_learn_from, to_resolve
from cmpa_core.resolver.scores import Epoch

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_EPOCHS = 20
_LIBRARIES = ("torch", "transformers", "safetensors", "syntok")


def train(
    *inputs: Input,
    out: str | Path,
    start_from: str | Path | None = None,
    encoder: str | Path | None = None,
    seed: int = 0,
    epochs: int = DEFAULT_EPOCHS,
    progress: Progress = silent,
    saved: Callable[[Epoch], None] | None = None,
) -> Epoch:
    """Train a resolver. The best model so far is in `out` from the first epoch on.

    Args:
        *inputs: Paths of chain files, or of folders or zips of them, or `Document`s. A corpus of
            judgments gives its silver chains: its path, a `Corpus` or an `Analysis`. A `Project`
            or `Curation` gives them with people's verdicts.
        out: The model's folder. A model that is there is replaced.
        start_from: A model to train further.
        encoder: A name on the Hugging Face hub, or a folder. The default is that of `start_from`,
            or else `DEFAULT_ENCODER`.
        seed: Decides the first weights, the documents kept aside and the order of the rest.
        epochs: The most passes over the documents. Training stops sooner if it gains no more.
        progress: Told what is being done.
        saved: Told of each model that is written.

    Returns:
        The epoch whose model was kept, with its scores.

    Raises:
        InputError: If an input, the encoder or a model cannot be used, or the extra is missing.
    """
    check_installed()
    if epochs < 1 or not 0 <= seed < 2**63:
        raise InputError("The epochs or the seed are out of range.", "Give 1 or more; 0 or more.")
    folder = manifest.check_destination(out)
    earlier = manifest.read(start_from) if start_from is not None else None
    documents = to_learn_from(inputs)

    from cmpa_core.resolver import stored, training
    from cmpa_core.resolver.encoder import Encoder
    from cmpa_core.resolver.network import Network

    with training.seeded(seed):
        if earlier:
            network, reader = stored.load(earlier, encoder)
        else:
            reader = Encoder(encoder or DEFAULT_ENCODER)
            network = Network(reader.width).to(reader.device)
        for best, epoch in training.improvements(
            network, reader, documents, epochs, seed, progress
        ):
            stored.save(folder, best, reader, epoch)
            if saved:
                saved(epoch)
    return epoch


def predict(
    model: str | Path,
    *inputs: Input,
    given_mentions: bool = False,
    encoder: str | Path | None = None,
    progress: Progress = silent,
) -> list[Document]:
    """Find the mentions and chains of some documents.

    Args:
        model: The folder that `train` wrote.
        *inputs: Paths of plain text, or anything that `train` takes.
        given_mentions: Whether to link exactly the inputs' mentions, or a corpus's markables.
            The inputs' chains are never read.
        encoder: Where the model's encoder is now, if it has moved.
        progress: Told what is being done.

    Returns:
        The documents, with `sentences`, `mentions` and `entities()`. A mention's `kind` is DN, DO,
        NR (an expletive) or PR (a predicative). `write` puts them in a file.

    Raises:
        InputError: If an input, the encoder or the model cannot be used, or the extra is missing.
    """
    check_installed()
    described = manifest.read(model)
    documents = to_resolve(inputs, given_mentions=given_mentions)

    from cmpa_core.resolver import stored
    from cmpa_core.resolver.decoding import resolve

    network, reader = stored.load(described, encoder)
    resolved = []
    for at, document in enumerate(documents):
        progress(f"Resolving {at + 1:,} of {len(documents):,}", at / len(documents))
        vectors = reader.encode(document.tokens)
        resolved.append(resolve(network, document, vectors, given_mentions=given_mentions))
    return resolved


def check_installed() -> None:
    """Say how to get the extra, if it is missing."""
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        raise InputError(
            f"The resolver needs the extra community-mpa[resolver]: {missing[0]} is not installed.",
            "In a clone of the repository, run: pip install '.[resolver]'",
        )
