"""Facts about annotators, such as team or age, matched to a corpus's people. No fit reads them.

Every note here names its file, which is how `pseudonymised` knows to drop it.
"""

from dataclasses import replace

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.corpus.fact_groups import as_groups, header_words, identifies, known_values
from cmpa_core.corpus.tables import Corpus

_SHOWN_CHARACTERS = 60
_SHOWN_COLUMNS = 12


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
        notes += [f"{source}: {remark}" for remark in remarks]
        facts |= {f"{key} ({source})" if key in facts else key: it for key, it in found.items()}
    known = pd.DataFrame(facts).sort_index().rename_axis("annotator")
    return replace(corpus, facts=known, receipt=corpus.receipt.noting(*notes))


def _read_table(
    table: pd.DataFrame, named: list[str], people: pd.Index, source: str
) -> tuple[dict[str, "pd.Series[str]"], list[str]]:
    """The groups of each fact by annotator, and remarks for the receipt."""
    matches = {header: _matched(table[header], people) for header in table.columns}
    key = _id_column(table, matches, named)
    if key is None:  # no error, since a project's later exports may bring these people
        return {}, [
            "no fact is used, because no column holds the ids of this corpus's annotators, "
            f"such as {_quoted(people[0])}."
        ]
    if key in people and key not in {*matches[key], *named}:
        cause = f"It has no header: its first row is about the annotator {_quoted(key)}."
        raise InputError(cause, "Add a first row that names the columns.", source)
    who = matches[key].dropna()
    remarks = [] if key in named else [f"the column {_quoted(key)} was taken for the annotator."]
    strangers = table[key].drop(who.index)
    doubts = {
        "rows that name no annotator of this corpus": strangers,
        "annotators without a row": pd.Series(people.difference(pd.Index(who))),
        "annotators with several rows (facts on which those differ are unknown)": who[
            who.duplicated()
        ].drop_duplicates(),
    }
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
            doubts[f"values of {_quoted(header)} taken as unknown, being no numbers"] = words
    remarks += [
        f"{doubt}: {len(cases):,}, such as {_quoted(cases.iloc[0])}."
        for doubt, cases in doubts.items()
        if len(cases)
    ]
    used = f"facts about {who.nunique():,} of {len(people):,} annotators"
    lists = {
        used: list(facts),
        "columns not used, since they tell people apart rather than group them": personal,
        "columns with no known value": empty,
    }
    return facts, [f"{what}: {_listed(these)}." for what, these in lists.items() if these] + remarks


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


def _quoted(text: str) -> str:
    return repr(text[:_SHOWN_CHARACTERS])


def _listed(headers: list[str]) -> str:
    more = " and more" if len(headers) > _SHOWN_COLUMNS else ""
    return ", ".join(map(_quoted, headers[:_SHOWN_COLUMNS])) + more
