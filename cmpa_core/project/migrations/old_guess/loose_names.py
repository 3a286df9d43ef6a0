"""Headers as people write them, such as `Sentence ID`, `Annotator name` and `Tweet`.

They are tried only for a role that no header of `headers` fills, and are taken only where the
column's content bears the guess out.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.row_numbers import TEXT_IDS
from cmpa_core.project.migrations.old_guess.drafts import Draft, Found
from cmpa_core.readers.containers.cells import Cells

ASIDE = re.compile(
    r"(?i)comment|feedback|remark|confiden|certainty|(?<![a-z])(notes?|reason|date|time)(?![a-z])"
)
"""Headers of what people add beside their answer."""

_PEOPLE = (
    "annotator|worker|rater|coder|judge|labell?er|reviewer|assessor|evaluator|grader|participant"
    "|contributor|respondent|tagger|turker|volunteer|player|user|observer|scorer"
)
_ID = "id|ids|uid|uuid|no|nr|num|number|key|idx|index"
_TEXTS = (
    "text|tweet|sentence|sent|comment|post|review|message|utterance|headline|content|passage"
    "|paragraph|snippet|statement|phrase|word|claim|abstract|premise|hypothesis|prompt|body"
)
_THINGS = "image|img|photo|picture|file|filename|audio|clip|video|url|stimulus"
_ITEMS = f"{_TEXTS}|{_THINGS}|item|sample|example|instance|pair|case|record|unit|task|article|data"
_LABELS = (
    "labels?|annotations?|class|classification|category|rating|answer|judge?ment|choice|sentiment"
    "|score|tag|code|decision|vote|verdict|grade|polarity|emotion|stance"
)
_NO_LABEL = (
    f"{_ID}|gold|true|truth|correct|expert|expected|original|predicted|prediction|model|final"
    "|majority|confidence|time|date|notes?|comments?|reason|count|type"
)
# Each is matched against a header's words, in lower case and with one space between them.
_PATTERNS = {
    "annotator": rf"(name of (the )?)?({_PEOPLE})( s)?( ?({_ID}|name|code|e ?mail|initials))?"
    r"|(annotated|labell?ed|rated|coded|judged|reviewed|tagged) by",
    "id": rf"(?!.*\b({_PEOPLE}|annotation|judge?ment|label|assignment|session|batch))"
    rf"(id|instance|example|sample|.+ ({_ID})|({_ITEMS})({_ID})|(id|no|number) (of )?({_ITEMS}))",
    "item id": rf".*\b({_ITEMS}).*",
    "text": rf"((full|raw|original|input|source) )?({_TEXTS})( ?(text|content|body))?",
    "thing": rf"({_THINGS})( ?(name|url|path|file|filename))?",
    "label": rf"(?!.*\b({_NO_LABEL})\b).*\b({_LABELS})\b.*",
    "numbered person": rf"(.* )?({_PEOPLE}) ?\d+( .*)?",
    "gold": rf"(gold|ground truth) (standard|{_LABELS})",
    "no person": r"(is|has|gold|ground truth) .+|.*\b(majority|consensus|final|adjudicat\w+"
    r"|aggregated?|(dis)?agreement|confidence|certainty|pred|predicted|predictions?|average|avg"
    r"|mean|median|total|sum|count|comments?|remarks?|notes?)\b.*",
    "seconds": r"(?=.*\b(time|duration|rt)\b).*\b(s|secs?|seconds)",
}
_MOST_REPEATS = 0.2  # of an annotator's answers to one item; more, and the column is no item


def named_like(headers: Sequence[str], what: str) -> list[str]:
    """The headers whose words suggest one of the keys of `_PATTERNS`."""
    return [header for header in headers if re.fullmatch(_PATTERNS[what], _words(header))]


def _words(header: str) -> str:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:100].replace("#", " no"))
    return " ".join(re.findall(r"[^\W_]+", apart.casefold()))


def unused(cells: Cells, found: Found) -> list[str]:
    """The headers that have no role."""
    taken = {header for headers in found.values() for header in headers}
    return [header for header in cells.columns if header not in taken]


def with_loose_annotator(
    cells: Cells, found: Found, chosen: Mapping[str, str]
) -> dict[str, list[str]]:
    """With the annotator's column, unless its names are rather those of the texts' authors."""
    people = [] if "annotator" in chosen else named_like(unused(cells, found), "annotator")
    people = [each for each in people if 2 * len(cells.values(each)) <= len(cells.lines) + 2]
    items = [*found.get("markable", ()), *found.get("text", ())]
    items += [
        each for what in ("id", "text", "thing") for each in named_like([*cells.columns], what)
    ]
    if items:
        people = [who for who in people if any(_names_items(cells, it, [who]) for it in items)]
    if len(people) > 1 and not any(cells.varies(each, within=people[:1]) for each in people[1:]):
        people = people[:1]  # an id and a name
    return {**found, "annotator": people} if people else dict(found)


def with_loose_names(draft: Draft, chosen: Mapping[str, str]) -> Draft:
    """With the item, label, text and duration of a table that has a column of annotators."""
    cells, found = draft.cells, dict(draft.found)
    if len(found.get("annotator", ())) != 1 or not len(cells.lines):
        return replace(draft, found=found)

    def wanted(role: str, what: str) -> list[str]:
        return [] if role in found or role in chosen else named_like(unused(cells, found), what)

    if "markable" not in found and "markable" not in chosen:
        by = [*found["annotator"], *found.get("document", ()), *found.get("question", ())]
        ids = [each for each in wanted("markable", "id") if _names_items(cells, each, by)]
        shown = [*found.get("text", ()), *wanted("markable", "text"), *wanted("markable", "thing")]
        shown = [each for each in shown if _names_items(cells, each, by)]
        if ids:
            found["markable"] = named_like(ids, "item id") or ids
        elif len(shown) == 1:
            note = f"Items were told apart by {shown[0]!r}, as they have no ids."
            draft = draft.by_text(shown).noting(Finding("items_by_text", note))
            cells = draft.cells
            found |= {"markable": [TEXT_IDS]} | ({} if "text" in chosen else {"text": shown})
    if len(item := found.get("markable", [])) != 1:
        return replace(draft, found=found)
    if labels := wanted("label", "label"):
        # A column such as Category may describe the item; then it is the same for all annotators.
        differing = [each for each in labels if cells.varies(each, within=item)]
        if differing or len(unused(cells, found)) == 1:
            found["label"] = differing or labels
    texts = wanted("text", "text") or wanted("text", "thing")
    if len(texts) == 1 and _is_repeated_with(cells, texts[0], item):
        found["text"] = texts
    if len(seconds := wanted("seconds", "seconds")) == 1:
        with suppress(InputError):
            cells.numbers(seconds[0])
            found["seconds"] = seconds
    return replace(draft, found=found)


def _is_repeated_with(cells: Cells, header: str, item: Sequence[str]) -> bool:
    """Whether an item's rows have one value here, as for its text and not for a remark on it."""
    return not cells.varies(header, within=item) and 2 * cells.filled(header).sum() > len(
        cells.lines
    )


def _names_items(cells: Cells, header: str, by: Sequence[str]) -> bool:
    """Whether its values recur between annotators, but hardly for one."""
    rows = pd.DataFrame({name: cells.text(name).codes for name in (header, *by)})
    shared = rows[header].duplicated().any() or rows[by[0]].nunique() == 1
    return bool(shared and rows.duplicated().mean() <= _MOST_REPEATS)
