"""Agreement in words and in tables of text, for the page, the report and the command."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from cmpa_core.analysis.agreement.records import COEFFICIENTS
from cmpa_core.analysis.agreement.result import Agreement
from cmpa_core.variants import scale_variant

WHY_THEY_DIFFER = (
    "The coefficients differ when one class dominates: alpha and kappa put most agreement on it "
    "down to chance, and fall, while AC1 stays near the raw agreement."
)


def alpha_in_words(alpha: float, why_undefined: str) -> str:
    """`0.62`, or `undefined` with the reason."""
    return f"undefined: {why_undefined}" if why_undefined else f"{alpha:z.2f}"


def with_interval(row: Mapping[Any, Any], name: str) -> str:
    """A coefficient of a table's row, as `0.62 (0.55 to 0.69)`, or `undefined` with the reason."""
    value, low, high = (row[name + part] for part in ("", "_low", "_high"))
    if pd.isna(value):
        return f"undefined: {row['why_undefined']}"
    interval = "too few for an interval" if pd.isna(low) else f"{low:z.2f} to {high:z.2f}"
    return f"{value:z.2f} ({interval})"


@scale_variant("kinds.ratings.agreement")
def finding(found: Agreement) -> str:
    """The raw agreement and alpha, in two sentences."""
    overall, thing = found.overall, found.corpus.kind.noun
    if not overall["compared"]:
        return f"Agreement is undefined: {overall['why_undefined']}."
    alpha = alpha_in_words(overall["alpha"], overall["why_undefined"])
    if found.corpus.kind.by_option:
        return (
            f"The ticks of two annotators of the same {thing} overlap by "
            f"{overall['agreement']:.0%}. Allowing for chance, "
            f"Krippendorff’s alpha with the MASI distance is {alpha}."
        )
    return (
        f"Two annotators of the same {thing} give the same label {overall['agreement']:.0%} of "
        f"the time. Allowing for chance, Krippendorff’s alpha is {alpha}."
    )


@scale_variant("kinds.ratings.agreement")
def coefficient_table(found: Agreement) -> pd.DataFrame:
    """A row of numbers for the whole (`on`), then one for each class, the commonest first.

    Of two classes, each against the rest is the whole again, so they get no rows.
    """
    kind = found.corpus.kind
    whole = [{"on": "All labels", **found.overall.to_dict()}]
    if kind.has_chains:
        whole.append({"on": "The class alone", **found.on_class.to_dict()})
    classes = found.by_class.sort_values("annotations", ascending=False, kind="stable")
    table = pd.DataFrame(whole).assign(annotations=found.annotation_count)
    if len(classes) > 2 or kind.by_option:
        named = classes.assign(on=classes["class"].map(kind.class_name)).drop(columns="class")
        table = pd.concat([table, named], ignore_index=True)
    return table[["on", "annotations", *table.columns.drop(["on", "annotations"])]]


def coefficient_names(table: pd.DataFrame) -> dict[str, str]:
    """The coefficients that a table has, each with its name."""
    return {column: name for column, name in COEFFICIENTS.items() if column in table}


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """A table with each coefficient written out with its interval."""
    rows = table.to_dict("records")
    return table.assign(
        **{name: [with_interval(row, name) for row in rows] for name in coefficient_names(table)}
    )


def confused_table(found: Agreement) -> pd.DataFrame:
    """`examples`, with `pair` and `votes` in words, and the pair's `share` and `items`."""
    table = found.examples.merge(found.confused, on=["first", "second"])
    if found.corpus.kind.by_option:
        table[["first", "second"]] = table[["first", "second"]].map(found.corpus.kind.class_name)
    rows = table[["first", "second", "first_votes", "second_votes"]].to_numpy()
    return table.assign(
        pair=[f"{first} or {second}" for first, second, _, _ in rows],
        votes=[f"{a:,} for “{first}”, {b:,} for “{second}”" for first, second, a, b in rows],
    )


def each_pair_once(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of `confused_table` as text, with a pair and its figures on its first row only."""
    again = rows.duplicated(["first", "second"])
    return rows.assign(
        pair=rows["pair"].mask(again, ""),
        share=rows["share"].map("{:.0%}".format).replace("0%", "<1%").mask(again, ""),
        items=rows["items"].map("{:,}".format).mask(again, ""),
    )


def confusion_matrix(found: Agreement, most: int) -> pd.DataFrame:
    """The shares of `confusion` as a square: a row for each class given, a column for the other.

    Of more than `most` classes, those of the most confused pairs are kept, then the commonest.
    """
    cells = found.confusion
    commonest = cells.groupby("given")["count"].sum().sort_values(ascending=False, kind="stable")
    wanted = [*found.confused[["first", "second"]].to_numpy().ravel(), *commonest.index]
    kept = sorted(list(dict.fromkeys(wanted))[:most])
    cells = cells[cells["given"].isin(kept) & cells["other"].isin(kept)]
    square = cells.pivot(index="given", columns="other", values="share")
    square, kind = square.reindex(index=kept, columns=kept).fillna(0), found.corpus.kind
    return (
        square.rename(index=kind.class_name, columns=kind.class_name) if kind.by_option else square
    )


@scale_variant("kinds.ratings.agreement")
def explanations(found: Agreement, most_classes: int) -> dict[str, str]:
    """A line for each table, where the matrix shows at most so many classes."""
    thing, classes = found.corpus.kind.noun, found.confusion["given"].nunique()
    by_class = " A class is scored against all the rest." if len(found.by_class) > 2 else ""
    if found.corpus.kind.by_option:
        by_class = " Sets that overlap agree in part (MASI). An option is scored as a yes or a no."
    some = f" It shows {most_classes} of {classes:,} classes." if classes > most_classes else ""
    links = " Links to different antecedents are one class." if found.corpus.kind.has_chains else ""
    return {
        "coefficients": f"With 95% intervals.{by_class} {WHY_THEY_DIFFER}",
        "confusion": f"When one annotator gives the row’s class, what the others on that {thing} "
        f"give.{links}{some}",
        "confused": f"Each pair’s share of the disagreement between classes, with the {thing}s "
        "that are most split between the two.",
        "pairs": f"Cohen’s kappa for each pair, on the {thing}s that both annotated. "
        "A pair that shares few can score high or low by luck.",
    }
