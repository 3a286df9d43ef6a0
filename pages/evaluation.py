"""The Evaluation page: how far the models can be trusted on this corpus."""

from functools import partial

from cmpa_core.ui.app.shell import enter_page
from cmpa_core.ui.blocks import draw
from cmpa_core.ui.evaluation import evaluation_of, live_table
from cmpa_core.widgets.text import heading

view = enter_page()
evaluation, model = evaluation_of(view), view.analysis.settings.model
heading("Evaluation", evaluation.finding("headline", model))
draw(view, view.blocks.evaluation(evaluation, model), source=partial(live_table, view, evaluation))
