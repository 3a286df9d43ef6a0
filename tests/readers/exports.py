"""One small invented job, as each platform would export it."""

import csv
import io
import json

import pytest

from cmpa_core import load
from cmpa_core.api.readings import WhichReading
from cmpa_core.readers import Upload

TEXTS = {"1": "A café, at last.", "2": 'It said "closed".', "3": "Rain again"}
VOTES = [
    ("1", "ann", "glad"),
    ("1", "bob", "glad"),
    ("2", "ann", "sad"),
    ("2", "bob", "glad"),
    ("3", "ann", "sad"),
    ("3", "bob", "sad"),
]


def upload(content, name="export.csv"):
    return Upload(name, content if isinstance(content, bytes) else content.encode())


def votes(corpus):
    return [tuple(row) for row in corpus.judgments[["markable", "annotator", "label"]].to_numpy()]


def gold(corpus):
    return dict(zip(corpus.gold["markable"], corpus.gold["label"], strict=True))


def texts(corpus):
    return dict(zip(corpus.markables["markable"], corpus.markables["text"], strict=True))


def table(rows, more=(), **dialect):
    """Dictionaries as delimited text. `more` are headers under which no row has a cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", **dialect)
    writer.writerows([[*rows[0], *more], *(row.values() for row in rows)])
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def assignment(hit, worker, fields, status="Approved"):
    return {
        "HITId": hit,
        "Title": "Glad or sad?",
        "Keywords": "text, label, rating",
        "AssignmentId": f"A{hit}{worker}",
        "WorkerId": worker,
        "AssignmentStatus": status,
        "SubmitTime": "Sun Mar 31 07:05:00 PDT 2024",
        "WorkTimeInSeconds": 12,
        **fields,
    }


def batch(assignments):
    return table(assignments, ("Approve", "Reject"), quoting=csv.QUOTE_ALL)


def mturk():
    def fields(item, label):
        key = "glad" if item == "1" else ""
        return {"Input.text": TEXTS[item], "Input.gold": key, "Answer.mood.label": label}

    return batch([assignment(item, who, fields(item, label)) for item, who, label in VOTES])


def toloka_rows():
    return [
        {
            "INPUT:text": TEXTS[item],
            "OUTPUT:mood": label,
            "GOLDEN:mood": "glad" if item == "1" else "",
            "HINT:text": "",
            "ASSIGNMENT:task_id": item,
            "ASSIGNMENT:assignment_id": f"page-{who}",
            "ASSIGNMENT:worker_id": who,
            "ASSIGNMENT:status": "APPROVED",
            "ASSIGNMENT:started": "2024-03-31T14:04:24.000",
            "ASSIGNMENT:submitted": "2024-03-31T14:05:00.000",
        }
        for item, who, label in VOTES
    ]


def toloka():
    return table(toloka_rows(), delimiter="\t")


def choice(name, *labels):
    return {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": labels}}


def annotation(who, *results, **more):
    return {
        "completed_by": {"id": len(who), "email": who},
        "result": results,
        "was_cancelled": False,
        "ground_truth": False,
        "created_at": "2024-03-31T14:05:00.000000Z",
        "lead_time": 12.0,
        **more,
    }


def label_studio_tasks():
    tasks = [
        {
            "id": int(item),
            "data": {"text": text},
            "annotations": [annotation(w, choice("mood", x)) for i, w, x in VOTES if i == item],
            "drafts": [{"result": [choice("mood", "bored")]}],
            "predictions": [{"model_version": "1", "result": [choice("mood", "bored")]}],
        }
        for item, text in TEXTS.items()
    ]
    tasks[0]["annotations"].append(annotation("eve", choice("mood", "glad"), ground_truth=True))
    return tasks


def label_studio():
    return json.dumps(label_studio_tasks(), ensure_ascii=False)


def label_studio_rows():
    return [
        {
            "annotation_id": number,
            "annotator": who,
            "created_at": "2024-03-31T14:05:00.000000Z",
            "gold": "glad" if item == "1" else "",
            "id": int(item),
            "lead_time": 12.0,
            "mood": label,
            "text": TEXTS[item],
            "updated_at": "2024-03-31T14:05:00.000000Z",
        }
        for number, (item, who, label) in enumerate(VOTES, 1)
    ]


def prodigy_task(item, who, **more):
    return {
        "text": TEXTS[item],
        "_input_hash": int(item),
        "_task_hash": -int(item),
        "answer": "accept",
        "_timestamp": 1711893900,
        "_annotator_id": who,
        "_session_id": who,
        **more,
    }


def prodigy():
    options = [{"id": name, "text": name.title()} for name in ("glad", "sad")]
    return json_lines(
        prodigy_task(item, who, options=options, accept=[label], _view_id="choice")
        | {"meta": {"gold": "glad"} if item == "1" else {}}
        for item, who, label in VOTES
    )


def figure_eight():
    return table(
        [
            {
                "_unit_id": item,
                "_created_at": "3/31/2024 14:05:00",
                "_tainted": "false",
                "_worker_id": who,
                "mood": label,
                "mood_gold": "glad" if item == "1" else "",
                "sentence": TEXTS[item],
            }
            for item, who, label in VOTES
        ]
    )


def questions(corpus):
    return [each.name for each in corpus.questions]


def offered(*inputs, **keywords):
    """The flags of each reading that is offered, where none clearly wins."""
    with pytest.raises(WhichReading) as caught:
        load(*inputs, **keywords)
    return [offer.options.as_flags() for offer in caught.value.inspection.offers]
