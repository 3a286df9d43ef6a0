"""A machine's chains, laid over the documents that people judged."""

from collections.abc import Sequence

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.kinds.anaphora.formats.chains.files import read_chain_file
from cmpa_core.kinds.anaphora.formats.chains.gold import labels_over
from cmpa_core.kinds.anaphora.labels import antecedents_of
from cmpa_core.readers.sources import Source


def machine_chains(source: Source, people: Sequence[RawCorpus], name: str) -> RawCorpus:
    """A label for each mention in a file of chains, as judgments.

    Args:
        source: The file.
        people: The parts whose documents and markables the chains are laid over.
        name: The file's name without its extension. The machine is called so, unless the file is
            one of a folder and is named after its document: then it has the folder's name.

    Returns:
        The judgments and a receipt. A markable that the file does not mark gets no label.
    """
    file = read_chain_file(source, given_as_gold=False)
    if not any("tokens" in part.documents for part in people):
        cause = "It is a file of chains, and the judgments come without text to lay them over."
        raise InputError(cause, "Give the machine's labels as a table.", source.name)
    labels, unknown = labels_over(file, people)
    labels = labels.assign(label=_past_strangers(labels, people))
    inside = {each.name.rpartition("/")[2].partition(".")[0] for each in file.documents}
    if source.found and file.folder and name in {*inside, *labels["document"]}:
        name = file.folder
    receipt = Receipt((SourceRead(source.name, file.format, 0),))
    if unknown:
        note = f"Documents that no person judged: {len(unknown):,}, such as {unknown[0]!r}."
        receipt = receipt.noting(note)
    return RawCorpus(judgments=labels.assign(annotator=name), receipt=receipt)


def _past_strangers(labels: pd.DataFrame, people: Sequence[RawCorpus]) -> list[str]:
    """The labels, with a link to a mention that only the machine marked passed on along its chain.

    People could not have chosen that mention, so the link would otherwise never agree with theirs.
    """
    key = ["document", "markable"]
    known = {
        (document, markable)
        for part in people
        for document, markable in part.markables.reindex(columns=key).to_numpy()
    }
    onward: dict[tuple[str, str], str] = {}
    passed = []
    for document, markable, label in labels[[*key, "label"]].to_numpy():
        names = antecedents_of(label)
        link = onward.get((document, names[0]), label) if len(names) == 1 else label
        if names and (document, markable) not in known:
            onward[document, markable] = link
        passed.append(link)
    return passed
