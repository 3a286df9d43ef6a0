"""The tables of agreement that the API, the command, the dashboard and the report all show.

A kind of label whose agreement differs from that of plain classes has a subclass of `Agreement`.
"""

from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from cmpa_core.analysis.agreement.annotations import annotations_of
from cmpa_core.analysis.agreement.classes import (
    Confusion,
    each_against_the_rest,
    pair_against_the_rest,
)
from cmpa_core.analysis.agreement.coefficients import (
    LEVEL,
    Tally,
    crossed,
    crowd_coefficients,
    pair_coefficients,
    records,
    tally,
)
from cmpa_core.analysis.wording import document_titles, markable_words, short_ids
from cmpa_core.core.findings import Finding
from cmpa_core.core.own_copies import OwnCopies
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus, Receipt
from cmpa_core.corpus.distances import NOMINAL, Distance
from cmpa_core.model.arrays import Flags, Ints

MOST_PAIRED = 20
"""Pairs are compared among at most this many annotators, the busiest."""
_MOST_CONFUSED = 10
_MOST_EXAMPLES = 3
_LONGEST_TEXT = 200
WHY_THEY_DIFFER = (
    "The coefficients differ when one class dominates: alpha and kappa put most agreement on it "
    "down to chance, and fall, while AC1 stays near the raw agreement."
)


class Figure(NamedTuple):
    """A figure to quote, already written out, with what it means."""

    name: str
    value: str
    meaning: str


def alpha_in_words(alpha: float, why_undefined: str) -> str:
    """`0.62`, or `undefined` with the reason."""
    return f"undefined: {why_undefined}" if why_undefined else f"{alpha:z.2f}"


def alpha_figure(row: "pd.Series[Any]", name: str, meaning: str) -> Figure:
    """The alpha of a row of coefficients, or why it is undefined."""
    if row["why_undefined"]:
        return Figure(name, "undefined", f"{row['why_undefined'].capitalize()}.")
    return Figure(name, f"{row['alpha']:z.2f}", meaning)


class Agreement(OwnCopies):
    """How far a corpus's annotators agree. Each table is computed on first use.

    A table of coefficients has the number of items `compared`, their raw `agreement`, and `alpha`,
    `fleiss_kappa` and `gwet_ac1`; where exactly two annotators are compared, `cohen_kappa` too.
    Each coefficient has a standard error and a 95% interval, as in `alpha_se`, `alpha_low` and
    `alpha_high`. One that is undefined is NaN, and `why_undefined` gives the reason.

    Args:
        corpus: The judgments, from `load`.
        settings: Which annotators are excluded, and which of their repeated answers count.
    """

    most_printed_classes: ClassVar[int] = 12
    _raw_meaning: ClassVar[str] = "How often two annotators of one {noun} chose the same label."
    _sentence: ClassVar[str] = (
        "Two annotators of the same {noun} give the same label {raw:.0%} of the time. Allowing "
        "for chance, Krippendorff’s alpha is {alpha}."
    )

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        self.corpus = corpus
        self._answers = annotations_of(corpus, settings, self._is_local)

    @cached_property
    def annotator_count(self) -> int:
        """How many people gave an annotation."""
        return int(np.count_nonzero(np.bincount(self._answers.annotator)))

    @property
    def annotation_count(self) -> int:
        """How many annotations count."""
        return len(self._answers.item)

    @property
    def receipt(self) -> Receipt:
        """What was read, and what was left out."""
        return self._answers.receipt

    @property
    def overall(self) -> "pd.Series[Any]":
        """The coefficients for the whole corpus."""
        return self._overall.iloc[0].copy()

    @property
    def on_class(self) -> "pd.Series[Any]":
        """`overall` for the labels' classes: in anaphora, whichever antecedent was chosen."""
        return self._on_class.iloc[0].copy()

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """The coefficients for each `class` against all the rest, with its `annotations`.

        With ticks the classes are the options, each ticked or not.
        """
        answers, classes = self._answers, len(self._answers.classes)
        table = crowd_coefficients(each_against_the_rest(self._class_tally, classes), NOMINAL)
        if self.annotator_count == 2:
            yes_or_no = pair_against_the_rest(*self._side_by_side(answers.of_class), classes)
            table = table.join(pair_coefficients(yes_or_no, NOMINAL).filter(like="cohen_kappa"))
        table.insert(0, "class", answers.classes)
        table.insert(1, "annotations", np.bincount(answers.of_class))
        return self._with_reasons(table, "the answers compared are all or none of this class")

    @cached_property
    def by_document(self) -> pd.DataFrame:
        """The coefficients for each `document`, with its `title`; the lowest alpha first."""
        answers, names = self._answers, self.corpus.documents["document"]
        counts = tally(answers.item, answers.label, answers.document, len(names))
        table = self._with_reasons(crowd_coefficients(counts, answers.distance))
        table.insert(0, "document", names)
        table.insert(1, "title", names.map(document_titles(self.corpus)))
        return table.sort_values("alpha", kind="stable", ignore_index=True)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The coefficients for each pair of the 20 busiest annotators, on the items that both
        annotated: `first`, `second`, and their ids shortened for display."""
        answers = self._answers
        given = {who: answers.by_item(who, answers.label) for who in answers.busiest(MOST_PAIRED)}
        pairs = np.array(list(combinations(given, 2)), np.int64).reshape(-1, 2)
        met = crossed(_shared(given[one], given[other]) for one, other in pairs)
        table = self._with_reasons(pair_coefficients(met, answers.distance))
        table.loc[table["compared"] == 0, "why_undefined"] = f"they share no {self._noun}"
        names, (first, second) = self.corpus.judgments["annotator"].cat.categories, pairs.T
        short = short_ids(names)
        people = {"first": names[first], "second": names[second]}
        people |= {"first_short": short[first], "second_short": short[second]}
        return pd.concat([pd.DataFrame(people), table], axis=1)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """The crowd's confusion matrix, a row for each cell that is not empty: where one annotator
        has `given` a class, the `share` of the others who gave the `other`, and that `count`."""
        table, names = self._coincidences, self._answers.classes
        return table.assign(given=names[table["given"]], other=names[table["other"]])

    @cached_property
    def confused(self) -> pd.DataFrame:
        """The ten most confused pairs of classes: `first`, `second`, their `share` of all
        disagreement between classes, and the number of `items` that were given both."""
        names, top = self._answers.classes, self._most_confused
        return pd.DataFrame(
            {
                "first": names[top["given"]],
                "second": names[top["other"]],
                "share": top["share"],
                "items": np.array([len(units) for units, _, _ in self._splits], np.int64),
            }
        )

    @cached_property
    def examples(self) -> pd.DataFrame:
        """For each pair of `confused`, the three items most split between the two: `first`,
        `second`, `item`, `document`, `markable`, `text`, `first_votes` and `second_votes`."""
        rows = [
            (pair, *example)
            for pair, split in enumerate(self._splits)
            for example in zip(*(column[:_MOST_EXAMPLES] for column in split), strict=True)
        ]
        pair, unit, first_votes, second_votes = np.array(rows, np.int64).reshape(-1, 4).T
        item = np.flatnonzero(np.bincount(self._answers.item))[unit]
        keys = self.corpus.markables[["document", "markable"]].take(item).reset_index(drop=True)
        table = self.confused[["first", "second"]].take(pair).reset_index(drop=True)
        return table.assign(
            item=item,
            document=keys["document"],
            markable=keys["markable"],
            text=markable_words(self.corpus, item.tolist(), _LONGEST_TEXT),
            first_votes=first_votes,
            second_votes=second_votes,
        )

    def summary(self) -> dict[str, Any]:
        """Gather the figures for JSON, as `cmpa agreement --json` prints them.

        Returns:
            The figures of `overall`, with `on_class`, `by_class`, `pairs`, `confusion`, and
            `confused` with its `examples`. An undefined figure is None, and the `why_undefined`
            beside it maps its key to the reason.
        """
        examples = self.examples.drop(columns="item").groupby(["first", "second"])
        confused = self.confused.to_dict("records")
        for pair in confused:
            own = examples.get_group((pair["first"], pair["second"]))
            pair["examples"] = own.drop(columns=["first", "second"]).to_dict("records")
        return {
            "annotators": self.annotator_count,
            "annotations": len(self._answers.item),
            "confidence_level": LEVEL,
            **records(self._overall)[0],
            "on_class": records(self._on_class)[0],
            "by_class": records(self.by_class),
            "pairs": records(self.pairs.drop(columns=["first_short", "second_short"])),
            "confusion": self.confusion.to_dict("records"),
            "confused": confused,
        }

    @property
    def finding(self) -> Finding:
        """The raw agreement and alpha, in two sentences."""
        overall = self.overall
        if not overall["compared"]:
            return Finding("no_agreement", f"Agreement is undefined: {overall['why_undefined']}.")
        alpha = alpha_in_words(overall["alpha"], overall["why_undefined"])
        text = self._sentence.format(noun=self._noun, raw=overall["agreement"], alpha=alpha)
        return Finding("agreement", text)

    @property
    def figures(self) -> list[Figure]:
        """The figures to quote, each with a `name`, a `value` as text and a `meaning`."""
        overall = self.overall
        raw = f"{overall['agreement']:.0%}", self._raw_meaning.format(noun=self._noun)
        if not overall["compared"]:
            raw = "undefined", f"{overall['why_undefined'].capitalize()}."
        meaning = "Agreement beyond chance: 1 is perfect, and 0 is no better than guessing."
        return [
            Figure("Raw agreement", *raw),
            alpha_figure(overall, "Krippendorff’s alpha", meaning),
        ]

    @property
    def coefficients(self) -> pd.DataFrame:
        """`overall` and then `by_class`, the commonest first, in one table. `on` names each row."""
        rows = [{"on": on, **row.to_dict()} for on, row in self._overall_rows().items()]
        table = pd.DataFrame(rows).assign(annotations=self.annotation_count)
        if self._lists_classes():
            classes = self.by_class.sort_values("annotations", ascending=False, kind="stable")
            classes["on"] = classes.pop("class").map(self.corpus.kind.class_name)
            table = pd.concat([table, classes], ignore_index=True)
        return table[["on", "annotations", *table.columns.drop(["on", "annotations"])]]

    def captions(self, most_classes: int) -> dict[str, str]:
        """Explain the tables.

        Args:
            most_classes: How many classes the confusion matrix will show at most.

        Returns:
            A line each for `coefficients`, `confusion`, `confused` and `pairs`.
        """
        noun, classes = self._noun, self.confusion["given"].nunique()
        by_class = " A class is scored against all the rest." if self._lists_classes() else ""
        some = f" It shows {most_classes} of {classes:,} classes." if classes > most_classes else ""
        return {
            "coefficients": f"With 95% intervals.{by_class} {WHY_THEY_DIFFER}",
            "confusion": f"When one annotator gives the row’s class, what the others on that "
            f"{noun} give.{some}",
            "confused": f"Each pair’s share of the disagreement between classes, with the {noun}s "
            "that are most split between the two.",
            "pairs": f"Cohen’s kappa for each pair, on the {noun}s that both annotated. "
            "A pair that shares few can score high or low by luck.",
        }

    def heading(self, name: str) -> str:
        """Name a class of `confusion` or `confused` for a reader.

        Args:
            name: The class as those tables have it.

        Returns:
            A short heading.
        """
        return name

    def _is_local(self, labels: pd.Index) -> Flags:
        """Which labels mean something else in each document."""
        return np.zeros(len(labels), bool)

    def _overall_rows(self) -> dict[str, "pd.Series[Any]"]:
        return {"All labels": self.overall}

    def _lists_classes(self) -> bool:
        """Of two classes, each against the rest is the whole again, so they get no rows."""
        return len(self.by_class) > 2

    @property
    def _noun(self) -> str:
        return self.corpus.kind.noun

    @cached_property
    def _overall(self) -> pd.DataFrame:
        return self._with_reasons(self._whole(self._answers.label, self._answers.distance))

    @cached_property
    def _on_class(self) -> pd.DataFrame:
        return self._with_reasons(
            self._whole(self._answers.of_class, NOMINAL), "only one class was used"
        )

    def _whole(self, values: Ints, distance: Distance) -> pd.DataFrame:
        table = crowd_coefficients(self._tally(values), distance)
        if self.annotator_count != 2:
            return table
        pair = pair_coefficients(crossed([self._side_by_side(values)]), distance)
        return table.join(pair.filter(like="cohen_kappa"))

    def _tally(self, values: Ints) -> Tally:
        return tally(self._answers.item, values, np.zeros_like(self._answers.document), 1)

    def _side_by_side(self, values: Ints) -> tuple[Ints, Ints]:
        return _shared(*(self._answers.by_item(who, values) for who in self._answers.busiest(2)))

    def _with_reasons(
        self, table: pd.DataFrame, same: str = "only one label was used"
    ) -> pd.DataFrame:
        undefined = [table["compared"] == 0, table["alpha"].isna()]
        reasons = [f"no {self._noun} has two annotators", same]
        return table.assign(why_undefined=np.select(undefined, reasons, ""))

    @cached_property
    def _class_tally(self) -> Tally:
        return self._tally(self._answers.of_class)

    @cached_property
    def _confusion(self) -> Confusion:
        return Confusion(self._class_tally, len(self._answers.classes))

    @cached_property
    def _coincidences(self) -> pd.DataFrame:
        return self._confusion.coincidences()

    @cached_property
    def _most_confused(self) -> pd.DataFrame:
        cells = self._coincidences
        cells = cells[cells["given"] < cells["other"]]
        cells = cells.assign(share=cells["count"] / cells["count"].sum())
        return cells.nlargest(_MOST_CONFUSED, "count").reset_index(drop=True)

    @cached_property
    def _splits(self) -> list[tuple[Ints, Ints, Ints]]:
        pairs = self._most_confused[["given", "other"]].to_numpy()
        return [self._confusion.split_between(first, second) for first, second in pairs]


def _shared(one: Ints, other: Ints) -> tuple[Ints, Ints]:
    both = (one >= 0) & (other >= 0)
    return one[both], other[both]
