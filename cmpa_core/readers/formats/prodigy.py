"""What `prodigy db-out` writes: a JSON object for each answered task."""

from pathlib import PurePosixPath

from cmpa_core.core.findings import Finding
from cmpa_core.corpus.sessions import ANNOTATOR, PRODIGY, UNNAMED
from cmpa_core.readers.containers.cells import spell
from cmpa_core.readers.containers.records import (
    Record,
    Records,
    flatten,
    object_at,
    objects_at,
    tabulate,
)
from cmpa_core.readers.formats.export import NONE_TICKED, ask, exported, one_label
from cmpa_core.readers.formats.long import Format, LongTable
from cmpa_core.readers.recipe import SourceRecipe

_CHOICE, _PLAIN = "choice", "answer"
_INPUTS = ("text", "image", "audio", "video", "html")
_ROLES = {
    "markable": "_input_hash",
    "annotator": ANNOTATOR,
    "label": "(answer)",
    "time": "_timestamp",
    "status": "(status)",
}


def _unfold(records: Records, step: SourceRecipe) -> LongTable:
    """Options are one question, and each label that was accepted or rejected is another."""
    questions = [_question(task) for task in records.objects]
    asked = ask(
        "Prodigy", records.source, filter(None, dict.fromkeys(questions)), step.columns.get("label")
    )
    tasks = [each for each, name in zip(records, questions, strict=True) if name == asked.question]
    stem = PurePosixPath(records.source).name.split(".")[0]
    cells = tabulate(records.source, [line for line, _ in tasks], [_row(t, stem) for _, t in tasks])
    people = cells.text("_annotator_id").categories
    if stem in people:
        note = "Prodigy answers without a session were credited to their file's name."
        cells = cells.noting(Finding("no_session", note))
    if any(UNNAMED.search(person) for person in people):
        note = "Each unnamed Prodigy session counts as an annotator of its own."
        cells = cells.noting(Finding("unnamed_sessions", note))
    if spans := questions.count(None):
        note = f"Tasks of {records.source} that mark spans were not read: {spans:,}."
        cells = cells.noting(Finding("spans_not_read", note))
    inputs = {name: name for name in (*_INPUTS, "span") if name in cells.columns}
    gold = {"gold": "meta.gold"}
    return exported(PRODIGY, cells, asked, step, _ROLES | gold, inputs)


def _question(task: Record) -> str | None:
    """The question that a task asks.

    None if the annotator marked spans, since accepting such a task is not a label.
    """
    if "options" in task or "accept" in task:
        return _CHOICE
    if spell(task.get("_view_id")).endswith(("manual", "relations")):
        return None
    if task.get("_view_id") == "blocks" and "label" not in task and "spans" in task:
        return None
    spans = objects_at(task, "spans")
    label = task.get("label") or (spans[0].get("label") if len(spans) == 1 else None)
    return spell(label) or _PLAIN


def _row(task: Record, stem: str) -> Record:
    answer = spell(task.get("answer")).lower()
    label, status = answer, "skipped" if answer == "ignore" else ""
    if _question(task) == _CHOICE:
        label = one_label(task.get("accept"))
        status = "rejected" if answer == "reject" else status
        if not label and object_at(task, "config").get("choice_style") == "multiple":
            label = NONE_TICKED
    # The same text is asked about once for each span that is highlighted in it.
    spans = [] if task.get("_view_id") == "blocks" else objects_at(task, "spans")
    places = "".join(f":{spell(span.get('start'))}-{spell(span.get('end'))}" for span in spans)
    shown = {key: spell(task[key]) for key in _INPUTS if key in task}
    return {
        "_input_hash": spell(task.get("_input_hash")) + places,
        "_annotator_id": task.get("_annotator_id") or task.get("_session_id") or stem,
        "(answer)": label,
        "(status)": status,
        "_timestamp": task.get("_timestamp"),
        **{key: value for key, value in shown.items() if not value.startswith("data:")},
        **({"span": ", ".join(spell(span.get("text")) for span in spans)} if spans else {}),
        **{key: task[key] for key in ("id", "_task_hash", "_session_id") if key in task},
        **flatten(object_at(task, "meta"), "meta."),
    }


def _holds_tasks(records: Records) -> bool:
    return any({"_input_hash", "answer"} <= task.keys() for task in records.objects)


PRODIGY_TASKS = Format("prodigy", Records, _unfold, _holds_tasks)
