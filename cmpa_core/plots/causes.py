"""The picture of why annotators disagree, and what is shown of a recurring confusion."""

import pandas as pd
import plotly.graph_objects as go

from cmpa_core.analysis.causes.tables import Confusion, cause_counts, confusions_of
from cmpa_core.analysis.wording import describe_labels
from cmpa_core.plots.base import ACCENT, MUTED, figure
from cmpa_core.plots.blocks import Block, Card, Chart, Column, Columns, Table, Text, whole
from cmpa_core.plots.results import ANNOTATOR_LINK, Results
from cmpa_core.review.causes import causes_against_verdicts
from cmpa_core.review.verdicts import VERDICT_NAMES

NO_GOLD = "These are likely causes: there is no gold to check them against."
_ROW_PIXELS = 24
_MOST_PRINTED, _EXAMPLES = 5, 5


def causes_figure(counts: pd.DataFrame, chosen: str | None = None) -> go.Figure:
    """From `cause_counts`. A point's custom data starts with its cause.

    A faint bar fills each row, so that the rarest cause is as easy to click as the commonest.
    """
    width = counts["markables"].max() * 1.3
    shared = {
        "y": counts["name"],
        "orientation": "h",
        "customdata": counts[["cause", "markables", "share"]].to_numpy().tolist(),
        "hovertemplate": "%{y}: %{customdata[1]:,}, or %{customdata[2]:.0%}<extra></extra>",
    }
    rows = go.Bar(x=[width] * len(counts), marker_color="rgba(138,146,166,0.1)", **shared)
    bars = go.Bar(
        x=counts["markables"],
        marker_color=[ACCENT if chosen in (None, cause) else MUTED for cause in counts["cause"]],
        texttemplate="%{x:,}",
        textposition="outside",
        **shared,
    )
    return figure(
        [rows, bars],
        height=16 + _ROW_PIXELS * len(counts),
        barmode="overlay",
        showlegend=False,
        xaxis={"visible": False, "range": [0, width], "fixedrange": True},
        yaxis={"autorange": "reversed", "fixedrange": True, "showgrid": False},
    )


def confusion_title(results: Results, confusion: Confusion) -> str:
    first, second = map(results.corpus.kind.class_name, confusion.classes)
    return f"‘{first}’ or ‘{second}’"


def people_table(results: Results, confusion: Confusion) -> Table:
    """Who answers which way."""
    columns: Columns = {
        "short": ANNOTATOR_LINK,
        "confused_with": "Answers",
        "class": "Where the label is",
        "times": whole("Times"),
        "cases": whole("Out of"),
    }
    people = confusion.people.merge(results.annotators[["annotator", "short"]])
    return Table("confused-annotators", people, columns, visible=5)


def items_table(results: Results, confusion: Confusion, items: pd.DataFrame) -> Table:
    """Some of a confusion's items, with the votes for each side."""

    def describe(rows: pd.DataFrame) -> pd.DataFrame:
        documents = list(rows["document"])
        sides = {
            side: describe_labels(results.corpus, documents, list(rows[side]))
            for side in ("first", "second")
        }
        return results.in_words(rows).assign(**sides)

    columns: Columns = {"words": results.item_link(), "label": "Label so far"}
    for side, name in zip(("first", "second"), confusion.classes, strict=True):
        if (items[side] != name).any():  # as for links, of which a class has many
            columns = {**columns, side: Column(f"The {name} answer")}
        columns = {**columns, f"{side}_votes": whole(f"Votes for {name}")}
    return Table("confused-items", items, columns, describe)


def against_verdicts(results: Results) -> list[Block]:
    """How the causes compare with the curator's own decisions, once there are some."""
    if not causes_against_verdicts(results.curation)["reviewed"].any():
        return []
    columns: Columns = {
        "name": "Likely cause",
        "markables": whole("Disputed"),
        "reviewed": whole("Reviewed singly"),
        **{kind: whole(name) for kind, name in VERDICT_NAMES.items()},
    }
    about = (
        f"{NO_GOLD} Your decisions are the check: slips should be accepted, open {results.noun}s "
        "kept as ambiguous, and those of the interface marked as problems."
    )
    table = Table(
        "causes-and-decisions", lambda now: causes_against_verdicts(now.curation), columns
    )
    return [Text(about, "caption", "Causes beside your decisions."), table]


def report_causes(results: Results) -> list[Block]:
    """The picture, the main confusions, and all guidance."""
    counts, guidance = cause_counts(results.estimate), dict(results.curation.guidance)
    chart = [Chart("causes", causes_figure(counts))] if len(counts) else []
    blocks: list[Block] = [Card("Why they disagree", chart, NO_GOLD)] if chart else []
    for confusion in confusions_of(results.estimate)[:_MOST_PRINTED]:
        title = f"A recurring confusion: {confusion_title(results, confusion)}"
        blocks += [Text(title, "heading"), Text(confusion.finding)]
        if text := guidance.pop(confusion.classes, ""):
            blocks.append(Text(text, lead="Guidance:"))
        blocks.append(people_table(results, confusion))
        smaller_side = confusion.items[["first_votes", "second_votes"]].min(axis=1)
        examples = confusion.items.loc[smaller_side.nlargest(_EXAMPLES).index]
        blocks.append(items_table(results, confusion, examples))
    for (first, second), text in guidance.items():
        blocks.append(Text(text, lead=f"Guidance on ‘{first}’ and ‘{second}’:"))
    return [*blocks, *against_verdicts(results)]
