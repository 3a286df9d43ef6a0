"""Scoring one file of coreference chains against another."""

import warnings
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from cmpa_core.analysis.wording import counted
from cmpa_core.core.errors import InputError
from cmpa_core.kinds.anaphora.formats import chainfiles
from cmpa_core.kinds.anaphora.formats.chainfiles import Document
from cmpa_core.kinds.anaphora.formats.inception import without_extras
from cmpa_core.kinds.anaphora.metrics import ABSENT, NON_REFERRING, coreference_scores
from cmpa_core.readers.containers.delimited import decode
from cmpa_core.readers.sources import list_sources

_Name = tuple[str, int]


def score(key: str | Path, response: str | Path, *, singletons: bool = True) -> pd.DataFrame:
    """Score one file of coreference chains against another, pooled over the key's documents.

    Args:
        key: The gold chains: a file in CoNLL-2012, CoNLL-UA, CorefUD or JSON lines, or a folder or
            zip of them.
        response: The chains to score, in any of those forms, with the same documents and tokens.
        singletons: Whether entities of one mention count, on either side.

    Returns:
        One row for each `metric`, with its `recall`, `precision` and `f1`, from 0 to 1.

    Raises:
        InputError: If a file cannot be read, the key has no mentions, the two sides share no
            document, or a document's length differs between them.

    Warns:
        UserWarning: Of documents that only one side has, and of repeated mentions.

    Examples:
        The response finds one of the key's two links.

        >>> import json
        >>> from pathlib import Path
        >>> import cmpa_core as cmpa
        >>> def write(name, chain):
        ...     words = ["Ann", "said", "she", "lost", "her", "key"]
        ...     document = {"doc_key": "d", "sentences": [words], "clusters": [chain]}
        ...     Path(name).write_text(json.dumps(document))
        >>> write("key.jsonl", [[0, 0], [2, 2], [4, 4]])
        >>> write("response.jsonl", [[0, 0], [2, 2]])
        >>> cmpa.score("key.jsonl", "response.jsonl").head(1).round(2)
          metric  recall  precision    f1
        0    muc     0.5        1.0  0.67
    """
    formats: set[str | None] = set()
    keys, responses = _read(key, formats), _read(response, formats)
    if len(keys) == len(responses) == 1:
        responses = dict(zip(keys, responses.values(), strict=True))
    _check_pairing(keys, responses, Path(response).name)
    mentions: dict[object, int] = {}
    answered = {name: responses[name] for name in keys if name in responses}
    sides = [_number(keys, mentions, "key"), _number(answered, mentions, "response")]
    wanted, given = (
        np.array([side.get(mention, ABSENT) for mention in range(len(mentions))], np.int64)
        for side, _ in sides
    )
    if not (wanted != ABSENT).any():
        raise InputError("The key has no mentions.", "Give the gold file first.", Path(key).name)
    # These formats have no split antecedents.
    plain = formats & {chainfiles.CONLL_2012, chainfiles.JSON_LINES}
    sets = ({}, {}) if plain else (sides[0][1], sides[1][1])
    return coreference_scores(wanted, given, singletons=singletons, sets=sets)


def _read(path: str | Path, formats: set[str | None]) -> dict[_Name, Document]:
    """The documents at a path. The format of each file is added to `formats`."""
    documents: dict[_Name, Document] = {}
    with ExitStack() as stack:
        for source in list_sources(path, stack, without_extras):
            text = decode(source.read())[0]
            if source.found and not chainfiles.recognise(text):
                continue
            formats.add(chainfiles.recognise(text))
            for document in chainfiles.parse(text, source.name):
                if documents.setdefault((document.name, document.part), document) is not document:
                    cause = f"The document {_shown((document.name, document.part))} comes twice."
                    raise InputError(cause, "Give each document once.", source.name)
    if not documents:
        raise InputError("It holds no file of coreference chains.", "Check the path.", str(path))
    return documents


def _check_pairing(
    keys: dict[_Name, Document], responses: dict[_Name, Document], source: str
) -> None:
    if not keys.keys() & responses.keys():
        raise InputError(
            f"It shares no document with the key: it has {_shown(next(iter(responses)))}, "
            f"and the key has {_shown(next(iter(keys)))}.",
            "Give the documents the same names in both.",
            source,
        )
    for name in filter(responses.__contains__, keys):
        wanted, given = len(keys[name].tokens), len(responses[name].tokens)
        if wanted != given:
            raise InputError(
                f"The document {_shown(name)} has {given:,} tokens here and {wanted:,} in the key.",
                "Mentions are matched by position, so both need the same tokens.",
                source,
            )
    for names, fate in (
        (keys.keys() - responses.keys(), "in the key only, and counted as missed"),
        (responses.keys() - keys.keys(), "in the response only, and not scored"),
    ):
        if names:
            message = f"{counted(len(names), 'document')} {fate}, such as {_shown(min(names))}."
            warnings.warn(message, stacklevel=3)


def _number(
    documents: dict[_Name, Document], mentions: dict[object, int], side: str
) -> tuple[dict[int, int], dict[int, list[int]]]:
    """Each mention's entity, and each plural entity's members.

    New mentions are numbered in `mentions`; a repeat keeps its first entity.
    """
    entities: dict[object, int] = {}
    found: dict[int, int] = {}
    repeats = 0
    for name, document in documents.items():
        for each in document.mentions:
            mention = mentions.setdefault((name, each.span, each.gaps), len(mentions))
            entity = entities.setdefault((name, each.entity), len(entities))
            repeats += mention in found
            found.setdefault(mention, entity if each.refers else NON_REFERRING)
    if repeats:
        message = f"The {side} repeats {counted(repeats, 'mention')}; only the first counts."
        warnings.warn(message, stacklevel=3)
    sets = {
        entities[name, plural]: [entities[name, each] for each in of if (name, each) in entities]
        for name, document in documents.items()
        for plural, of in document.sets.items()
        if (name, plural) in entities
    }
    return found, sets


def _shown(name: _Name) -> str:
    return f"{name[0]!r}" + (f" (part {name[1]})" if name[1] else "")
