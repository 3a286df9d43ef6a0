"""The measures of one fit, against gold and against answers that it has not seen."""

import numpy as np
import pandas as pd
from scipy.special import logit

from cmpa_core.analysis.result import Analysis
from cmpa_core.corpus import Corpus
from cmpa_core.evaluation import gold
from cmpa_core.model.arrays import Floats, Ints, expand_runs, run_softmax

_NEARLY = 1e-12


class Measures:
    """The measures for plain classes. They read only a fit's public tables.

    A kind of label that is scored in another way, or whose judgments depend on each other, has a
    subclass.
    """

    # Against gold

    def marks(self, analysis: Analysis) -> Floats:
        """The credit from 0 to 1 for each item with gold, with a column for each part of a label.

        Models are compared part by part. A class has one part, which a tied vote earns a share of.
        """
        rows = gold.shared_ties(analysis)
        earned = (rows["share"] * rows["right"]).groupby(rows["item"]).sum()
        return earned.to_numpy(np.float64)[:, None]

    def count_right(self, credit: Floats) -> int:
        """How many labels are right, from each item's mean mark."""
        return round(float(credit.sum()))

    def interval(self, credit: Floats) -> tuple[float, float]:
        """The 95% interval of the items' mean credit."""
        return gold.interval(credit)

    def class_counts(self, analysis: Analysis) -> dict[str, pd.Series]:
        """How often each class is `wanted` by the gold, `given`, and given rightly (`hits`)."""
        rows = gold.shared_ties(analysis)
        return {
            "wanted": gold.marked(analysis)["gold_class"].value_counts(),
            "given": rows.groupby("class")["share"].sum(),
            "hits": rows[rows["right"]].groupby("class")["share"].sum(),
        }

    def confusions(self, analysis: Analysis) -> pd.DataFrame:
        """Counts of `markables` by `gold_class`, `class` and whether the whole label is `right`."""
        counts = gold.marked(analysis).groupby(["gold_class", "class", "right"]).size()
        return counts.reset_index(name="markables")

    def overall_scores(self, analysis: Analysis) -> dict[str, float]:
        """The scores that a study reports for each fit, as far as the gold allows."""
        accuracy = self.accuracy(analysis)["accuracy"]
        return {} if accuracy.empty else {"accuracy": accuracy.item()}

    def accuracy(self, analysis: Analysis) -> pd.DataFrame:
        """One row, or none without gold: `markables`, `right`, `accuracy`, `low` and `high`."""
        rows = []
        if len(credit := self.marks(analysis).mean(axis=1)):
            rows = [(len(credit), self.count_right(credit), credit.mean(), *self.interval(credit))]
        return pd.DataFrame(rows, columns=["markables", "right", "accuracy", "low", "high"])

    def class_scores(self, analysis: Analysis) -> pd.DataFrame:
        """`class`, `markables` (in the gold), `precision`, `recall` and `f1`; 0 / 0 is missing."""
        counts = pd.DataFrame(self.class_counts(analysis)).fillna(0).sort_index()
        wanted, given, hits = (counts[name] for name in ("wanted", "given", "hits"))
        scores = {
            "markables": wanted.astype("int64"),
            "precision": hits / given,
            "recall": hits / wanted,
            "f1": 2 * hits / (wanted + given),
        }
        return pd.DataFrame(scores).rename_axis("class").reset_index()

    # Against hidden answers

    def comparable(self, analysis: Analysis) -> Corpus:
        """The fit's corpus, written so that hidden answers can be compared with the others."""
        return analysis.corpus

    def lots(self, corpus: Corpus, judgments: pd.DataFrame, rng: np.random.Generator) -> Floats:
        """A random number for each judgment. Those that must stay together share one."""
        return rng.random(len(judgments))

    def predict(self, analysis: Analysis, hidden: pd.DataFrame) -> pd.DataFrame:
        """Whether each hidden annotation was the first guess (`hit`), and its `brier` score.

        First guesses that tie share the hit. An answer that is not among the item's candidates
        was given no chance.
        """
        candidates = analysis.candidates
        starts = np.searchsorted(candidates["item"], np.arange(len(analysis.corpus.markables) + 1))
        option, bounds = expand_runs(starts, hidden["item"].to_numpy())
        owner = np.repeat(np.arange(len(hidden)), np.diff(bounds))
        options = candidates[["label", "class", "probability"]].take(option)
        options = options.assign(annotator=hidden["annotator"].astype("str").array[owner])
        chance = _answer_chances(analysis, options, bounds)
        given = np.asarray(
            options["label"].array == hidden["label"].astype("str").array[owner], bool
        )
        best = np.maximum.reduceat(chance, bounds[:-1])
        first = chance >= best[owner] - _NEARLY
        hit = np.bincount(owner, first & given) / np.bincount(owner, first)
        brier = 1 + np.add.reduceat(chance * (chance - 2 * given), bounds[:-1])
        return pd.DataFrame({"hit": hit, "brier": brier})

    def support_briers(self, analysis: Analysis, hidden: pd.DataFrame) -> tuple[float, float]:
        """The Brier scores on the hidden answers of support, and of the votes' plain shares."""
        table = analysis.candidates
        shares = table["annotations"] / table.groupby("item")["annotations"].transform("sum")
        return _brier(table, table["support"], hidden), _brier(table, shares, hidden)


def _answer_chances(analysis: Analysis, options: pd.DataFrame, bounds: Ints) -> Floats:
    """The chance of each option, given one true label and one yes among the item's options.

    An option is chosen in proportion to the odds of a yes: by the annotator's sensitivity if it is
    the true one, and otherwise by 1 - specificity. Majority vote predicts its vote shares.
    """
    probability: Floats = options["probability"].to_numpy()
    if not analysis.model.abilities:
        return probability
    abilities = analysis.abilities.set_index(["annotator", "class"])[["sensitivity", "specificity"]]
    own = options.join(abilities, on=["annotator", "class"])
    usual = options.join(abilities.groupby("class").mean(), on="class")
    sensitivity, specificity = (
        np.where(own[name].isna(), usual[name], own[name]).clip(1e-6, 1 - 1e-6)
        for name in abilities
    )
    if_true, if_false = sensitivity / (1 - sensitivity), (1 - specificity) / specificity

    def total(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, bounds[:-1]), np.diff(bounds))

    truth = run_softmax(logit(probability.clip(_NEARLY, 1 - _NEARLY)), bounds)
    weight = truth / (total(if_false) - if_false + if_true)
    return np.asarray(weight * if_true + (total(weight) - weight) * if_false)


def _brier(candidates: pd.DataFrame, chance: "pd.Series[float]", hidden: pd.DataFrame) -> float:
    """The mean over the hidden answers. One that is no candidate was given no chance."""
    guesses = candidates[["item", "label"]].assign(chance=chance)
    given = hidden.astype({"label": "str"}).merge(guesses, how="left")["chance"].fillna(0)
    squares = (chance**2).groupby(candidates["item"]).sum().reindex(hidden["item"])
    return float(1 - 2 * given.mean() + squares.mean())
