"""Simulated answers to several questions."""

import numpy as np
import pandas as pd

from cmpa_core.api.questions import corpus_of
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.corpus.label_choice import LabelChoice

TRUE_CLASSES = {"abusive": ["no", "yes"], "target": ["bot", "group", "user"], "topic": [*"abcd"]}


def survey(items=90, people=6, *, random=None, seed=0, start=0):
    """Everyone rates `fluency`, picks a `topic` and says whether an item is `abusive`. Whoever says
    yes also names its `target`. `random` lists the questions that each named person guesses on."""
    rng, rows = np.random.default_rng(seed), []
    choices = {"fluency": [*"12345"], **TRUE_CLASSES}
    for item in range(start, start + items):
        truth = {name: rng.choice(labels) for name, labels in choices.items()}
        for person in (f"p{number}" for number in range(people)):
            said = {}
            for name, labels in choices.items():
                guesses = name in (random or {}).get(person, ()) or rng.random() < 0.15
                said[name] = str(rng.choice(labels) if guesses else truth[name])
            if said["abusive"] == "no":
                del said["target"]
            rows += [(f"s{item}", person, name, label) for name, label in said.items()]
    return pd.DataFrame(rows, columns=["markable", "annotator", "question", "label"])


def raw_of(rows, **kinds):
    """The rows as readers hand them over. `fluency` is a rating, unless `kinds` says otherwise."""
    kinds, parts = {"fluency": "rating"} | kinds, {}
    for name, own in rows.assign(source="a.csv", line=rows.index + 2).groupby(
        "question", sort=False
    ):
        receipt = Receipt((SourceRead("a.csv", "judgment table", len(own), name),))
        choice = LabelChoice(kinds.get(name, "class"))
        parts[name] = RawCorpus(own.drop(columns="question"), receipt=receipt, choice=choice)
    return RawCorpus.of_questions(parts)


def corpus_from(rows, *follow_ups, **kinds):
    return corpus_of(raw_of(rows, **kinds), follow_ups)


def saved(rows, path):
    """The rows as a long table on disk."""
    rows.to_csv(path, index=False)
    return str(path)
