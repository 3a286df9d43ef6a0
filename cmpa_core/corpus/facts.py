"""Facts about annotators, such as team or age, matched to a corpus's people. No fit reads them.

Every note here names its file, which is how `pseudonymised` knows to drop it.
"""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus.columns import SHOWN_CHARACTERS, counted
from cmpa_core.corpus.tables import Corpus

_SHOWN_COLUMNS = 12
_MOST_BANDS = 4
_PEOPLE_IN_A_BAND = 10
_MOST_LEVELS = 7  # a rating scale has up to this many numbers, each of them a group
_MOSTLY = 0.8
_UNKNOWN = (
    *("", "-", "--", "–", "?", "na", "n/a", "#n/a", "nan", "null", "unknown", "prefer not to say"),
    *("data_expired", "consent_revoked"),  # Prolific's words
)
_PERSONAL = re.compile(
    r"^((first|last|full|given|family|real|user|nick|sur|display) ?)?name$"
    r"|\b(e ?mail|(tele)?phone|mobile|ip)( (address|number|no))?$|^address$"
)
_NAMES_A_GROUP = re.compile(r"\b(team|group|batch|cohort|class|site|wave|code|zip|postcode|id)$")
_NAMES_A_SERIAL = re.compile(r"^column \d+$|^unnamed|\b(id|no|nr|number|index|row)$")
_EMAIL = r"[^@\s]+@[^@\s]+\.\w+"
_NUMBER = r"[-+]?[0-9]{1,15}([.,][0-9]+)?([eE][-+]?[0-9]{1,2})?"


def with_facts(corpus: Corpus, raw: pd.DataFrame) -> Corpus:
    """The corpus with the facts that a reader handed over, and notes on what was not used.

    Raises:
        InputError: If a table has no header.
    """
    if raw.empty:
        return corpus
    people = corpus.judgments["annotator"].cat.categories
    facts: dict[str, pd.Series[str]] = {}
    notes = []
    for source, cells in raw.groupby("source", sort=False):
        table = cells.pivot(index="row", columns="column", values="value")[cells["column"].unique()]
        named = list(cells.loc[cells["names_people"], "column"].unique())
        found, remarks = _read_table(table, named, people, str(source))
        notes += [replace(each, text=f"{source}: {each.text}") for each in remarks]
        facts |= {f"{key} ({source})" if key in facts else key: it for key, it in found.items()}
    known = pd.DataFrame(facts).sort_index().rename_axis("annotator")
    return replace(corpus, facts=known, receipt=corpus.receipt.noting(*notes))


def _read_table(
    table: pd.DataFrame, named: list[str], people: pd.Index, source: str
) -> tuple[dict[str, "pd.Series[str]"], list[Finding]]:
    """The groups of each fact by annotator, and remarks for the receipt."""
    matches = {header: _matched(table[header], people) for header in table.columns}
    key = _id_column(table, matches, named)
    if key is None:  # no error, since a project's later exports may bring these people
        text = (
            "no fact is used, because no column holds the ids of this corpus's annotators, "
            f"such as {_quoted(people[0])}."
        )
        return {}, [Finding("facts_unmatched", text)]
    if key in people and key not in {*matches[key], *named}:
        cause = f"It has no header: its first row is about the annotator {_quoted(key)}."
        raise InputError(cause, "Add a first row that names the columns.", source)
    who = matches[key].dropna()
    guessed = f"the column {_quoted(key)} was taken for the annotator."
    remarks = [] if key in named else [Finding("facts_id_guessed", guessed)]
    strangers, absent = table[key].drop(who.index), pd.Series(people.difference(pd.Index(who)))
    remarks += counted("facts_strangers", "rows that name no annotator of this corpus", strangers)
    remarks += counted("facts_missing", "annotators without a row", absent)
    several = "annotators with several rows (facts on which those differ are unknown)"
    remarks += counted("facts_repeated", several, who[who.duplicated()].drop_duplicates())
    facts, personal, empty = {}, [], []
    for header in table.columns.drop(key):
        values = _one_each(known_values(table.loc[who.index, header]), who)
        if values.empty:
            empty.append(header)
        elif identifies(header, values):
            personal.append(header)
        else:
            facts[header] = as_groups(header, values)
            words = values.drop(facts[header].index)
            what = f"values of {_quoted(header)} taken as unknown, being no numbers"
            remarks += counted("facts_not_numbers", what, words)
    lists = (
        ("facts_used", f"facts about {who.nunique():,} of {len(people):,} annotators", list(facts)),
        (
            "facts_personal",
            "columns not used, since they tell people apart rather than group them",
            personal,
        ),
        ("facts_empty", "columns with no known value", empty),
    )
    listed = [Finding(code, f"{what}: {_listed(these)}.") for code, what, these in lists if these]
    return facts, listed + remarks


def _matched(ids: "pd.Series[str]", people: pd.Index) -> "pd.Series[str]":
    """The annotator that each id names, or NA. Spreadsheets drop zeros, and people change case."""
    loose = pd.Series(people, people.str.casefold().str.lstrip("0"))
    loose = loose[~loose.index.duplicated(keep=False)]
    alike = ids[ids != ""].str.casefold().str.lstrip("0").map(loose).reindex(ids.index)
    return ids.where(ids.isin(people), alike)


def _id_column(
    table: pd.DataFrame, matches: dict[str, "pd.Series[str]"], named: list[str]
) -> str | None:
    """The column that names the most annotators, unless a header says that another does.

    Where ids are small numbers, ages and team numbers match some too; but they repeat.
    """
    found = {header: who.nunique() for header, who in matches.items()}
    titled = [header for header in found if header_words(header).split()[-1:] == ["id"]]
    distinct = [each for each in found if 2 * found[each] > matches[each].count()]
    likely = [each for each in titled if each in distinct and 2 * found[each] > max(found.values())]
    if named:  # then a column of numbers that matches by accident must not stand in
        distinct = [each for each in distinct if not table[each].str.fullmatch(r"\d*").all()]
    for headers in (named, likely, distinct):
        if (best := max(headers, key=found.__getitem__, default=None)) and found[best]:
            return best
    return None


def _one_each(values: "pd.Series[str]", who: "pd.Series[str]") -> "pd.Series[str]":
    """The values by annotator, without those of anyone who has two."""
    rows = pd.DataFrame({"annotator": who[values.index], "value": values}).drop_duplicates()
    return rows.drop_duplicates("annotator", keep=False).set_index("annotator")["value"]


def header_words(header: str) -> str:
    """`TeamID` and `team_id` as `team id`."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)).strip().lower()


def known_values(cells: "pd.Series[str]") -> "pd.Series[str]":
    """The cells that say something. Those that differ only in case get their commonest spelling."""
    cells = cells.str.split().str.join(" ").astype("str")
    cells = cells[~cells.str.casefold().isin(_UNKNOWN)]
    spellings = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    usual = pd.Series(spellings, spellings.str.casefold())
    return cells.str.casefold().map(usual[~usual.index.duplicated()]).astype("str")


def identifies(header: str, values: "pd.Series[str]") -> bool:
    """Whether a column tells people apart, as names and addresses do, rather than grouping them."""
    words = header_words(header)
    if _PERSONAL.search(words) or values.str.fullmatch(_EMAIL).mean() > 0.5:
        return True
    mostly_alone = (~values.duplicated(keep=False)).mean() > 0.5
    if _numbers(values) is None:
        return bool(mostly_alone)
    serial = _NAMES_A_SERIAL.search(words) or values.str.fullmatch(r"\+?\d{7,}").all()
    return bool(mostly_alone and serial)


def as_groups(header: str, values: "pd.Series[str]") -> "pd.Series[Any]":
    """The values as a categorical. Measurements go into bands, and words among them are dropped."""
    numbers = _numbers(values)
    if numbers is None:
        return values.astype("category")
    levels = numbers.nunique()
    if _NAMES_A_GROUP.search(header_words(header)) or levels <= min(_MOST_LEVELS, len(numbers) / 2):
        spelled = numbers.map(_spelled).reindex(values.index).fillna(values)
        in_order = spelled[numbers.reindex(values.index).sort_values(kind="stable").index]
        return spelled.astype(pd.CategoricalDtype(in_order.unique()))
    return _bands(numbers)


def _numbers(values: "pd.Series[str]") -> "pd.Series[float] | None":
    """The values that are numbers, if most are."""
    bare = values.str.normalize("NFKC").str.replace(r"(?<=\d)[ '’](?=\d{3})", "", regex=True)
    if bare.str.fullmatch(r"[^,]*|[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?").all():
        bare = bare.str.replace(",", "")  # every comma stands between thousands
    elif bare.str.contains(r"\d\.\d{3},\d").any():
        bare = bare.str.replace(".", "")  # as in 1.000,5
    is_number = bare.str.fullmatch(_NUMBER)
    if is_number.mean() < _MOSTLY:
        return None
    return bare[is_number].str.replace(",", ".").astype(float)


def _bands(numbers: "pd.Series[float]") -> "pd.Series[Any]":
    """Bands of about equally many people, each named by its least and greatest number."""
    count = int(np.clip(len(numbers) // _PEOPLE_IN_A_BAND, 2, _MOST_BANDS))
    # Equal numbers share their middle rank, so that a very common one gets a band to itself.
    band = ((numbers.rank() - 0.5) * count // len(numbers)).astype(int)
    names = {
        number: "–".join(dict.fromkeys(map(_spelled, (inside.min(), inside.max()))))
        for number, inside in numbers.groupby(band)
    }
    return band.map(names).astype(pd.CategoricalDtype(list(names.values())))


def _spelled(number: float) -> str:
    return f"{number:.15g}"


def _quoted(text: str) -> str:
    return repr(text[:SHOWN_CHARACTERS])


def _listed(headers: list[str]) -> str:
    more = " and more" if len(headers) > _SHOWN_COLUMNS else ""
    return ", ".join(map(_quoted, headers[:_SHOWN_COLUMNS])) + more
