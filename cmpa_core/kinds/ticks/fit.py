"""Fitting every option as a yes or a no, and reading each item's set from the result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cmpa_core.analysis.encoding import Encoding
from cmpa_core.core.progress import Progress
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.corpus.lists import write_ticks
from cmpa_core.kinds.ticks.decisions import OptionDecisions
from cmpa_core.kinds.ticks.labels import tick_table
from cmpa_core.model.arrays import Flags, Floats
from cmpa_core.model.data.decisions import Candidates, Decisions
from cmpa_core.model.driver import fit_model
from cmpa_core.model.procedure import Procedure
from cmpa_core.model.result import Fit

CHOSEN = 0.5
"""An option is in its item's set if its probability is above this."""
_NEARLY = 1e-12


def fit_options(
    corpus: Corpus, encoding: Encoding, settings: Settings, progress: Progress
) -> tuple[Encoding, Fit]:
    """Fit the options, and restate the result for whole sets.

    Args:
        encoding: One in which the candidates are the sets that annotators gave.

    Returns:
        The encoding with each item's chosen set among its candidates, and the options as its
            classes. And a fit of those candidates, which holds that of the options as `by_option`.
    """
    if encoding.procedure is Procedure.READINGS:
        encoding = replace(encoding, procedure=Procedure.OPTIONS)
    options = corpus.kind.options_with(pd.Index(corpus.controls["label"]))
    decisions = OptionDecisions.of(encoding.decisions, tick_table(encoding.labels, options))
    fit = fit_model(decisions, settings, encoding.procedure, progress)
    chosen = fit.probability.reshape(-1, len(options)) > CHOSEN
    encoding = _with_chosen_sets(encoding, options, chosen)
    sets = encoding.decisions.candidates
    ticked = encoding.ticked[sets.label]

    def log_chance(of_options: Floats) -> Floats:
        table = of_options.reshape(chosen.shape)[sets.item]
        return np.asarray(np.log(np.where(ticked, table, 1 - table).clip(_NEARLY)).sum(axis=1))

    sure = log_chance(fit.confidence)
    # An option at exactly one half is left out, so the chosen set must win that tie.
    score = sure + 1e-6 * (ticked == chosen[sets.item]).all(axis=1)
    probability = np.exp(log_chance(fit.probability))
    whole = replace(fit, probability=probability, score=score, confidence=np.exp(sure))
    return encoding, replace(whole, exclusive=True, by_option=fit)


def _with_chosen_sets(encoding: Encoding, options: pd.Index, chosen: Flags) -> Encoding:
    """A chosen set may be one that nobody gave. A set's class is its first option, which serves
    only to tell sorts of mistake apart."""
    packed = np.packbits(chosen, axis=1)
    _, first, pattern = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    names = options.to_numpy()
    spelled = pd.Index([write_ticks(names[row]) for row in chosen[first]], dtype="str")
    labels = encoding.labels.append(spelled.difference(encoding.labels))
    old, ticked = encoding.decisions, tick_table(labels, options)
    given = old.candidates.item.astype(np.int64) * len(labels) + old.candidates.label
    keys = np.union1d(
        given, np.arange(len(chosen)) * len(labels) + labels.get_indexer(spelled)[pattern]
    )
    item, label = np.divmod(keys, len(labels))
    moved = np.searchsorted(keys, given)
    decisions = Decisions(
        Candidates(item, label, ticked.argmax(axis=1)[label], len(options)),
        replace(old.votes, candidate=moved[old.votes.candidate]),
        moved[old.known],
    )
    return replace(encoding, decisions=decisions, labels=labels, classes=options, ticked=ticked)
