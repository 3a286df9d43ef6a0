"""Adding a newer export to the rows of several questions, one question at a time."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.columns import text_column
from cmpa_core.corpus.extending import APART, Addition, Extension, extend, joined
from cmpa_core.corpus.raw import RawCorpus
from cmpa_core.corpus.stacking import naming, question_using, split
from cmpa_core.corpus.tables import Corpus


def extend_questions(
    earlier: RawCorpus, corpus: Corpus, given: RawCorpus, *, edits: bool = True
) -> Extension:
    """`extend` for any number of questions. An export may lack some, or bring a new one."""
    if not corpus.parts:
        if len(given.questions) > 1:
            cause = f"It answers {len(given.questions)} questions, and the project has one."
            raise InputError(cause, f"Pick that one with --question NAME. Or: {APART}")
        return extend(earlier, corpus, given, edits=edits)
    old = split(earlier, list(corpus.parts))
    new = _by_question(given, earlier, corpus)
    if not new.keys() & old.keys():
        raise InputError(f"It answers none of the questions {', '.join(old)}.", APART)

    def extensions(may_replace: bool) -> dict[str, Extension]:
        found = {}
        for name, rows in new.items():
            if name not in old:
                found[name] = Extension(rows, Addition(rows), rows, True, None)
                continue
            with naming(name):
                own = corpus.only(name)
                found[name] = extend(
                    old[name], own, own.kind.gather(rows), may_replace=may_replace, edits=edits
                )
        return found

    parts = extensions(may_replace=old.keys() <= new.keys())
    cumulative = old.keys() <= new.keys() and all(each.cumulative for each in parts.values())
    if not cumulative and any(parts[name].cumulative for name in old if name in parts):
        parts = extensions(may_replace=False)
    addition = _together({name: each.addition for name, each in parts.items()}, earlier)
    return Extension(
        RawCorpus.of_questions({name: each.export for name, each in parts.items()}),
        addition,
        addition.rows if cumulative else joined(earlier, addition),
        cumulative,
        next((each.refusal for each in parts.values() if each.refusal), None),
    )


def _by_question(given: RawCorpus, earlier: RawCorpus, corpus: Corpus) -> dict[str, RawCorpus]:
    """An export's rows, under the corpus's names for the questions that it knows."""
    known = {name.casefold(): name for name in corpus.parts}
    if names := given.questions:
        return {known.get(name.casefold(), name): it for name, it in split(given, names).items()}
    named = next((each.question for each in given.receipt.sources if each.question), "")
    if name := known.get(named.casefold()):
        return {name: given}
    earlier = replace(earlier, choices=dict.fromkeys(corpus.parts, earlier.choice))
    return {question_using(given.judgments, earlier, "judgments"): given}


def _together(additions: Mapping[str, Addition], earlier: RawCorpus) -> Addition:
    """The questions' additions as one, with positions among all the earlier rows."""
    questions = text_column(earlier.judgments, "question")
    corrected: list[int] = []
    rejected: list[int] = []
    for name, addition in additions.items():
        positions = np.flatnonzero(questions == name)
        corrected += positions[list(addition.corrected)].tolist()
        rejected += positions[list(addition.rejected)].tolist()
    rows = RawCorpus.of_questions({name: each.rows for name, each in additions.items()})
    return Addition(rows, corrected, rejected)
