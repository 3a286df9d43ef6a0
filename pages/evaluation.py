"""The Evaluation page: how far the models can be trusted on this corpus."""

import pandas as pd
import streamlit as st

from cmpa_core.analysis.wording import class_name, describe_labels
from cmpa_core.core.models import model_names
from cmpa_core.evaluation.gold import TIES, rows_of
from cmpa_core.evaluation.result import Evaluation
from cmpa_core.kinds.anaphora.evaluation import SPLIT_ANTECEDENTS
from cmpa_core.kinds.anaphora.metrics import METRIC_NAMES
from cmpa_core.plots import evaluation as plots
from cmpa_core.plots.base import MOST_CLASSES
from cmpa_core.plots.blocks import Column, Link, prose, share, whole
from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.app.view import View
from cmpa_core.ui.evaluation import evaluation_of, live_table, show_studies
from cmpa_core.ui.tables import download, show_table
from cmpa_core.variants import scale_variant
from cmpa_core.widgets.charts import chart
from cmpa_core.widgets.text import empty_state, explain_classes, heading, literal

SCORES = {"precision": share("Precision"), "recall": share("Recall"), "f1": share("F1")}


def say(*sentences: str) -> None:
    st.markdown(literal(" ".join(sentences)))


def with_model_names(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(model=table["model"].map(model_names()))


def show_accuracy(view: View, evaluation: Evaluation, model: str) -> None:
    caption = "Each line spans the likely values (95%). Your own verdicts never count in a score."
    with st.card("The three models against gold", caption=f"{caption} {TIES}") as card:
        say(str(evaluation.finding("comparison", model)))
        chart(plots.interval_figure(evaluation.accuracy, "accuracy", "Accuracy"), "Accuracy")
    with card.header_extras:
        download(live_table(view, evaluation, lambda it: it.accuracy), "accuracy")


def class_scores(evaluation: Evaluation) -> pd.DataFrame:
    return with_model_names(evaluation.classes).sort_values("class", kind="stable")


def show_classes(view: View, evaluation: Evaluation, model: str) -> None:
    left, right = st.columns(2)
    with left, st.card("By class"):
        say(str(evaluation.finding("weakest_class", model)))
        chart(plots.classes_figure(evaluation.classes), "F1 by class")
    confusions = rows_of(evaluation.confusions, model)
    with right, st.card("Mistakes") as card:
        say(str(evaluation.finding("commonest_mistake", model)))
        chart(plots.confusion_figure(confusions), "Gold classes against the model's")
    with card.header_extras:
        download(live_table(view, evaluation, lambda it: it.confusions), "confusions")
    explain_classes(view.corpus)
    if evaluation.classes["class"].nunique() > MOST_CLASSES:
        st.caption(f"The charts show the {MOST_CLASSES} commonest classes.")
    caption = (
        "**Precision**: how often it is right when it gives a label of this class. **Recall**: "
        "how much of the class it finds. **F1** is high only when both are."
    )
    with st.card("Scores by class", caption=caption):
        show_table(
            live_table(view, evaluation, class_scores),
            "scores-by-class",
            {"name": "Class", "model": "Model", "markables": whole("In the gold")} | SCORES,
            describe=lambda rows: rows.assign(
                name=[class_name(view.corpus, kind) for kind in rows["class"]]
            ),
            visible=12,
        )


def show_differences(view: View, evaluation: Evaluation) -> None:
    names = model_names() | ({} if evaluation.accuracy.empty else {"gold": "Gold"})

    def describe(rows: pd.DataFrame) -> pd.DataFrame:
        documents = list(rows["document"])
        labels = {name: describe_labels(view.corpus, documents, list(rows[name])) for name in names}
        return view.in_words(rows).assign(**labels)

    with st.card("Where the models differ"):
        say(str(evaluation.finding("differences", "community")))
        if not evaluation.differences.empty:
            columns: dict[str, Link | Column] = {"words": view.markable_link(180)}
            columns |= {key: prose(name, 175) for key, name in names.items()}
            table = live_table(view, evaluation, lambda it: it.differences)
            show_table(table, "differences", columns, describe=describe, visible=16)


def show_chains(view: View, evaluation: Evaluation, model: str) -> None:
    with st.card("Chains against gold chains"):
        say(str(evaluation.finding("chains", model)))
        kept = st.toggle("Count entities that are mentioned only once (singletons)", True)

        def scores(of: Evaluation) -> pd.DataFrame:
            table = of.chains[of.chains["singletons"] == kept]
            return table.assign(metric=table["metric"].map(METRIC_NAMES))

        def by_metric(of: Evaluation) -> pd.DataFrame:
            groups = scores(of).groupby("metric", sort=False)
            return with_model_names(pd.concat(rows for _, rows in groups))

        chart(plots.f1_figure(scores(evaluation), "metric"), "Chain scores")
        explain_metrics()
        columns = {"metric": "Measure", "model": "Model"} | SCORES
        show_table(live_table(view, evaluation, by_metric), "chain-scores", columns, visible=18)


def explain_metrics() -> None:
    st.caption(
        "**MUC** counts links, **B-cubed** mentions and **CEAF-e** whole entities; the **CoNLL "
        "average** is their mean. **LEA** counts links, and weighs long chains more. In MUC, "
        "B-cubed and LEA, low precision means wrongly joined chains, and low recall broken ones. "
        "**Non-referring** is how well expletives and predicatives, taken together, are found."
    )
    st.caption(SPLIT_ANTECEDENTS)


def show_confidence(view: View, evaluation: Evaluation, model: str) -> None:
    caption = (
        "On the dotted line, confidence matches accuracy; below it, the model is too sure. "
        "Larger dots stand for more labels."
    )
    with st.card("Does 90% sure mean 90% right?", caption=caption) as card:
        say(
            str(evaluation.finding("confidence", model)),
            str(evaluation.finding("correction", model)),
        )
        chart(plots.reliability_figure(rows_of(evaluation.reliability, model)), "Reliability")
    with card.header_extras:
        download(live_table(view, evaluation, lambda it: it.reliability), "reliability")
    labels = rows_of(evaluation.calibrated, model)
    if labels.empty:
        return
    caption = (
        "The least sure first. The calibration is reliable only if your gold is typical of "
        "the whole corpus."
    )
    with st.card("Every label, with its calibrated confidence", caption=caption):
        columns = {
            "words": view.markable_link(),
            "label": "Label",
            "confidence": share("The model's confidence"),
            "calibrated": share("Calibrated"),
        }
        table = live_table(
            view, evaluation, lambda it: rows_of(it.calibrated, model).sort_values("calibrated")
        )
        show_table(table, "calibrated", columns, describe=view.in_words)


def show_tests(view: View, evaluation: Evaluation) -> None:
    st.caption("These need no gold. Each refits the models many times, and its result is kept.")
    studies = st.container()
    with st.card("Did the fits finish?"):
        say(str(evaluation.finding("convergence", "community")))
    with studies:
        show_studies(view, evaluation)


@scale_variant("ui.ratings.evaluation")
def show_evaluation(view: View, evaluation: Evaluation, model: str) -> None:
    has_labels, has_chains = not evaluation.accuracy.empty, not evaluation.chains.empty
    if not has_labels:
        empty_state(
            f"To measure accuracy, have an expert label some {view.noun}s chosen at random, and "
            "load their labels as gold on the Data page. A hundred give a first estimate."
        )
    offered = {"Labels": has_labels, "Chains": has_chains, "Confidence": has_labels, "Tests": True}
    names = [name for name, wanted in (offered | {"Differences": True}).items() if wanted]
    tabs = dict(
        zip(names, st.tabs(names, key="tab", on_change="rerun", bind="query-params"), strict=True)
    )
    name = next(name for name, tab in tabs.items() if tab.open)
    with tabs[name]:
        if name == "Labels":
            show_accuracy(view, evaluation, model)
            show_classes(view, evaluation, model)
        elif name == "Chains":
            show_chains(view, evaluation, model)
        elif name == "Confidence":
            show_confidence(view, evaluation, model)
        elif name == "Tests":
            show_tests(view, evaluation)
        else:
            show_differences(view, evaluation)


view = enter_page()
evaluation, model = evaluation_of(view), view.analysis.settings.model
heading("Evaluation", str(evaluation.finding("headline", model)))
show_evaluation(view, evaluation, model)
