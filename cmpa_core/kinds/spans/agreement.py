"""Agreement on spans: the F1 between two annotators of a text, and how their spans differ.

Kappa needs a count of the things that neither marked, which spans lack (Hripcsak and Rothschild
2005).
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.agreement import coefficients
from cmpa_core.analysis.agreement.annotations import annotation_rows
from cmpa_core.analysis.agreement.result import MOST_PAIRED, Agreement, Figure
from cmpa_core.analysis.wording import short_ids
from cmpa_core.core.findings import Finding
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.spans.labels import answers_in
from cmpa_core.kinds.spans.matching import (
    OUTCOMES,
    TYPE_COUNTS,
    count_outcomes,
    count_types,
    matches,
    pooled,
    with_f1,
)
from cmpa_core.kinds.spans.notation import Span

_F1 = [name + part for name in ("f1", "overlap_f1") for part in ("", "_low", "_high")]
_MOST_PARTNERS = 20  # on one text, so that time grows with the answers and not with their pairs
_NO_PAIR, _NO_SPAN = "no text has two annotators", "no span was marked"


class SpanAgreement(Agreement):
    """`Agreement` with `f1` and `overlap_f1`, each with a 95% interval, for the corpus, each type
    and each pair. Alpha takes one minus the exact F1 as the distance between two answers."""

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        super().__init__(corpus, settings)
        self._rows, _ = annotation_rows(corpus, settings)

    @cached_property
    def _texts(self) -> dict[int, dict[int, list[Span]]]:
        """By item and then by annotator, what was marked."""
        texts: dict[int, dict[int, list[Span]]] = defaultdict(dict)
        items, people = self._answers.item.tolist(), self._answers.annotator.tolist()
        for item, who, spans in zip(
            items, people, answers_in(self.corpus, self._rows), strict=True
        ):
            texts[item][who] = spans
        return texts

    @cached_property
    def _counts(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The `OUTCOMES` for each pair on each text, and the counts for each text and type."""
        pairs, types = [], []
        for item, answers in self._texts.items():
            own: dict[str, list[tuple[int, ...]]] = defaultdict(list)
            for first, second in _pairs(sorted(answers)):
                found = matches(answers[first], answers[second])
                pairs.append((item, first, second, *count_outcomes(found)))
                for name, *counts in count_types(found):
                    own[name].append(tuple(counts))
            types += [(name, *map(sum, zip(*rows, strict=True))) for name, rows in own.items()]
        by_pair = pd.DataFrame(pairs, columns=["item", "first", "second", *OUTCOMES], dtype="int64")
        return by_pair, pd.DataFrame(types, columns=list(TYPE_COUNTS))

    @cached_property
    def _overall(self) -> pd.DataFrame:
        table = self._whole(self._answers.label, self._answers.distance)
        table = self._with_reasons(table, "everyone gave the same spans")
        return table.assign(**_f1_of(self._counts[0]))

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """A row for each type, with the spans that were marked as its `annotations`."""
        marked = pd.Series(
            [it.type for text in self._texts.values() for own in text.values() for it in own],
            dtype="str",
        )
        counts, rows = self._counts[1], []
        for name, annotations in marked.value_counts().sort_index().items():
            own = counts[counts["class"] == name]
            spans = own["given"] + own["wanted"]
            figures = pooled("f1", own["exact"], spans) | pooled("overlap_f1", own["near"], spans)
            why = "" if len(own) else "no text with this type has two annotators"
            rows.append((name, annotations, len(own), *figures.values(), why))
        return pd.DataFrame(
            rows, columns=["class", "annotations", "compared", *_F1, "why_undefined"]
        )

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair of the 20 busiest annotators, on the texts that both read."""
        names = self.corpus.judgments["annotator"].cat.categories
        short, busiest, rows = short_ids(names), self._answers.busiest(MOST_PAIRED).tolist(), []
        read = {who: {it for it, text in self._texts.items() if who in text} for who in busiest}
        for one, other in combinations(busiest, 2):
            texts = [self._texts[item] for item in read[one] & read[other]]
            counts = np.array([count_outcomes(matches(it[one], it[other])) for it in texts])
            figures = _f1_by_text(counts.reshape(-1, len(OUTCOMES)))
            why = "they share no text" if not texts else "" if counts.any() else _NO_SPAN
            people = names[one], names[other], short[one], short[other]
            rows.append((*people, len(texts), *figures.values(), why))
        people_columns = ["first", "second", "first_short", "second_short"]
        return pd.DataFrame(rows, columns=[*people_columns, "compared", *_F1, "why_undefined"])

    @cached_property
    def differences(self) -> "pd.Series[int]":
        """Over all pairs: the spans that both have (`same`), that only one has (`missed`), and
        that they give another `boundary` or another `type`."""
        counts = self._counts[0][list(OUTCOMES)].sum()
        counts["missed"] += counts["extra"]
        return counts.drop("extra")

    @cached_property
    def by_annotator(self) -> pd.DataFrame:
        """Each `annotator` beside each colleague in turn: the spans that are the `same`, that have
        another `boundary` or `type`, that they `missed` and that are `extra`, and both F1s."""
        counts = self._counts[0]
        turned = counts.rename(columns={"missed": "extra", "extra": "missed"})
        both = pd.concat([counts.assign(who=counts["first"]), turned.assign(who=counts["second"])])
        table = with_f1(both.groupby("who")[list(OUTCOMES)].sum()).drop(columns="spans")
        names = self.corpus.judgments["annotator"].cat.categories
        return table.set_axis(names[table.index]).reset_index(names="annotator")

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """No rows: see `differences`."""
        return super().confusion.iloc[:0]

    def summary(self) -> dict[str, Any]:
        """Gather the figures for JSON.

        Returns:
            The figures of `overall`, with `by_class`, `pairs`, `differences` and `by_annotator`.
        """

        def records(table: pd.DataFrame) -> Any:
            return json.loads(table.to_json(orient="records", double_precision=15))

        return {
            "annotators": self.annotator_count,
            "annotations": self.annotation_count,
            "confidence_level": coefficients.LEVEL,
            **records(self._overall[_F1])[0],
            **coefficients.records(self._overall.drop(columns=_F1))[0],
            "by_class": records(self.by_class),
            "pairs": records(self.pairs.drop(columns=["first_short", "second_short"])),
            "differences": self.differences.to_dict(),
            "by_annotator": records(self.by_annotator),
        }

    @property
    def finding(self) -> Finding:
        overall, differences = self.overall, self.differences.drop("same")
        if pd.isna(overall["f1"]):
            why = _NO_SPAN if overall["compared"] else _NO_PAIR
            return Finding("no_agreement", f"Agreement is undefined: {why}.")
        text = (
            f"Two annotators of a text agree with an F1 of {overall['f1']:.2f} on exact spans, and "
            f"{overall['overlap_f1']:.2f} by overlap."
        )
        if differences.any():
            share = differences / differences.sum()
            text += (
                f" Where they differ, {share['missed']:.0%} is a span that one of them missed, "
                f"{share['boundary']:.0%} another boundary, and {share['type']:.0%} another type."
            )
        return Finding("agreement", text)

    @property
    def figures(self) -> list[Figure]:
        overall = self.overall
        if pd.isna(overall["f1"]):
            return [Figure("Exact F1", "undefined", self.finding.text)]
        exact = "How often a span of one annotator is also another’s, with the same ends and type."
        near = "The same, if spans of one type need only overlap."
        return [
            Figure(name, f"{overall[column]:.2f}", meaning)
            for name, column, meaning in (
                ("Exact F1", "f1", exact),
                ("F1 by overlap", "overlap_f1", near),
            )
        ]

    @property
    def coefficients(self) -> pd.DataFrame:
        """All spans, and then each type if there are several."""
        types = self.by_class.sort_values("annotations", ascending=False, kind="stable")
        types = types.rename(columns={"class": "on"})
        whole = self._overall.assign(
            on="All spans", annotations=types["annotations"].sum(), why_undefined=_NO_SPAN
        )
        whole = whole.assign(why_undefined=whole["why_undefined"].where(whole["f1"].isna(), ""))
        tables = [whole[types.columns], *[types] * (len(types) > 1)]
        return pd.concat(tables, ignore_index=True)

    def captions(self, most_classes: int) -> dict[str, str]:
        return {
            "coefficients": "F1 over all pairs of annotators, with 95% intervals. By overlap, two "
            "spans of one type need only share a character.",
            "confusion": "",
            "confused": "",
            "pairs": "The exact F1 of each pair, on the texts that both read. A pair that shares "
            "few can score high or low by luck.",
        }


def _pairs(people: list[int]) -> Iterator[tuple[int, int]]:
    """Every pair; in a large panel, each with their neighbours in a ring."""
    if len(people) <= _MOST_PARTNERS + 1:
        yield from combinations(people, 2)
        return
    for step in range(1, _MOST_PARTNERS // 2 + 1):
        yield from zip(people, people[step:] + people[:step], strict=True)


def _f1_of(counts: pd.DataFrame) -> dict[str, float]:
    return _f1_by_text(counts.groupby("item")[list(OUTCOMES)].sum().to_numpy())


def _f1_by_text(counts: np.ndarray) -> dict[str, float]:
    """From texts × `OUTCOMES`."""
    same, boundary, other_type, missed, extra = counts.T
    spans = 2 * (same + boundary + other_type) + missed + extra
    return pooled("f1", 2 * same, spans) | pooled("overlap_f1", 2 * (same + boundary), spans)


AGREEMENT = SpanAgreement
