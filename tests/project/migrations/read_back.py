"""Everything that can be read from a stored project, as plain JSON.

The `expected.json` in `schema-1.zip` is what release 168bf7b itself gave for these calls. It had
the label type `class` for anaphora too.
"""

import json
from dataclasses import asdict

from cmpa_core import InputError

TABLES = ("documents", "markables", "judgments", "gold", "controls", "comments", "machines")
IMPORT = ("time", "action", "files", "markables", "annotators", "judgments", "stamp")
REMEMBERED = (
    *("leave_out_confirmed", "learn_from_decisions", "machines vote", "fill from"),
    *("media_folder", "former names"),
)


def plain(value):
    return json.loads(json.dumps(value))


def fields(entry):
    """The release had one question, which is "" in today's verdicts."""
    return asdict(
        entry, dict_factory=lambda pairs: dict(each for each in pairs if each != ("question", ""))
    )


def rows(table):
    return table.to_csv(index=False, lineterminator="\n").splitlines()


def decisions(journal):
    return {
        "verdicts": [fields(each) for each in journal.verdicts()],
        "set aside": [fields(each) for each in journal.set_aside()],
        "rulings": [fields(each) for each in journal.rulings().values()],
        "history": [fields(each) for each in (*journal.history(), *journal.history("ruling"))],
        "remembered": {key: journal.recall(key) for key in REMEMBERED},
    }


def contents(project):
    corpus = project.corpus()
    tables = {name: rows(getattr(corpus, name)) for name in TABLES}
    return plain(
        tables
        | decisions(project.journal)
        | {
            "facts": rows(corpus.facts.reset_index()),
            "inputs": rows(corpus.inputs.reset_index()),
            "kind": ["class" if corpus.anaphoric else corpus.kind.name, corpus.anaphoric],
            "read": [[each.name, each.rows] for each in corpus.receipt.sources],
            "left out": corpus.receipt.reasons,
            "attachments": project.attachments(),
            "marked": project.marked_machines(),
            "imports": [
                {name: getattr(each, name) for name in IMPORT} for each in project.imports()
            ],
        }
    )


def fitted(project):
    changes = project.changes()
    analysis = changes.analysis
    return plain(
        {
            "since": changes.since,
            "same settings": changes.earlier and changes.earlier.same,
            "new judgments": changes.new_judgments,
            "dropped": changes.dropped,
            "doubts": [str(each) for each in changes.doubts],
            "new annotators": sorted(changes.new_annotators["annotator"]),
            "excluded": analysis.settings.exclude,
            "controls": analysis.receipt.controls,
            "communities": sorted(analysis.communities["name"]),
            "orphans": sorted(project.curation().orphans["markable"]),
            "owed alerts": sorted(project.update(alert=True).new_flags["annotator"]),
        }
    )


def after_each_undo(project):
    states = []
    while True:
        try:
            project.undo_import()
        except InputError:
            return states
        states.append(contents(project))


def of_judged_items(state):
    """`contents` without the items that nobody has judged, and with the others renumbered."""
    judged = sorted({int(row.partition(",")[0]) for row in state["judgments"][1:]})
    number = {str(item): place for place, item in enumerate(judged)}
    kept = {"markables": [state["markables"][row] for row in (0, *(item + 1 for item in judged))]}
    for name in ("judgments", "gold", "controls", "inputs"):
        header, *lines = state[name]
        cut = (line.partition(",") for line in lines)
        kept[name] = [
            header,
            *(f"{number[item]},{rest}" for item, _, rest in cut if item in number),
        ]
    header, *lines = state["machines"]
    cut = (line.partition(",") for line in lines)
    kept["machines"] = [header, *(f"{number.get(item, -1)},{rest}" for item, _, rest in cut)]
    return state | kept
