"""The tables of a release: labels, soft labels and verdicts."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from cmpa_core.analysis.wording import counted
from cmpa_core.corpus import Corpus
from cmpa_core.kinds import supplied
from cmpa_core.review.causes import causes_of_items
from cmpa_core.review.curation import Curation, sources_of
from cmpa_core.review.filling import filling_finding, unjudged_labels
from cmpa_core.review.release import Release
from cmpa_core.review.verdicts import VERDICT_COLUMNS

_KEY = ["document", "markable"]


def release_of(corpus: Corpus) -> Release:
    """What the corpus's kind of label adds to a release."""
    return supplied(corpus.kind.name, "release", Release)()


def count_sources(curation: Curation) -> tuple[int, int]:
    """How many labels there are, and how many of them came from people."""
    return len(curation.labels), int((curation.labels["source"] == "person").sum())


def filled_rows(curation: Curation) -> pd.DataFrame:
    """The chosen machine's labels for what no person judged, with `source` and `machine`."""
    rows = unjudged_labels(curation) if curation.fill_from else curation.labels[:0]
    rows = rows[rows["usable"]].drop(columns="usable") if curation.fill_from else rows
    return rows.assign(source="machine", machine=curation.fill_from or "")


def _with_filled(rows: pd.DataFrame, filled: pd.DataFrame, curation: Curation) -> pd.DataFrame:
    """The rows and then the machine's, if one is chosen; these have "" for any text they lack."""
    if not curation.fill_from:
        return rows
    rows = rows.assign(machine="")
    texts = {name: "" for name in rows if name not in filled and rows[name].dtype == "str"}
    filled = filled.assign(**texts).filter(list(rows.columns))  # type: ignore[arg-type]
    return pd.concat([rows, filled], ignore_index=True)


def release_finding(curation: Curation) -> str:
    return f"{_sources_finding(curation)} {filling_finding(curation) or ''}".strip()


def _sources_finding(curation: Curation) -> str:
    labels, from_people = count_sources(curation)
    if controls := int((curation.labels["source"] == "control").sum()):
        return (
            f"{counted(labels, 'label')}: {from_people:,} decided by a person, {controls:,} given "
            f"as controls, and {labels - from_people - controls:,} from the model."
        )
    if not from_people:
        return f"{counted(labels, 'label')}, all from the model."
    return (
        f"{counted(labels, 'label')}: {from_people:,} decided by a person, and "
        f"{labels - from_people:,} from the model."
    )


def label_rows(curation: Curation) -> pd.DataFrame:
    """A row a label. Any labels of the machine `fill_from` come last."""
    filled = filled_rows(curation)
    filled["other_readings"] = pd.Series([()] * len(filled), filled.index, dtype=object)
    return _with_filled(_curated_rows(curation), filled, curation)


def _curated_rows(curation: Curation) -> pd.DataFrame:
    labels = curation.labels
    ruled = curation.decided.set_index("item").reindex(labels["item"])
    others = [each[1:] if isinstance(each, tuple) else () for each in ruled["labels"]]
    rows = labels.drop(columns="item").assign(
        verdict=ruled["kind"].fillna("").array, other_readings=pd.Series(others, dtype=object)
    )
    cause = causes_of_items(curation.analysis.estimate, labels["item"])
    return rows.assign(**release_of(curation.corpus).label_columns(curation), cause=cause)


def readable_rows(curation: Curation) -> pd.DataFrame:
    """`label_rows` for a reader: with each markable's words, and what its reviewer wrote."""
    items, rows = (
        np.r_[curation.labels["item"], filled_rows(curation)["item"]],
        label_rows(curation),
    )
    remarks = curation.decided.set_index("item")[["reviewer", "note"]].reindex(items).fillna("")
    rows.insert(
        len(_KEY), "text", curation.corpus.markables["text"].reindex(items, fill_value="").array
    )
    rows["other_readings"] = rows["other_readings"].map(" | ".join)
    return rows.join(remarks.reset_index(drop=True))


def soft_label_rows(curation: Curation) -> pd.DataFrame:
    """A row a candidate, weighted by its support. A verdict shares 1 among its readings."""
    fitted, release = curation.analysis, release_of(curation.corpus)
    shown = ["item", *_KEY, "label"]
    model = fitted.candidates.rename(columns={"support": "weight"})
    model["source"] = sources_of(fitted.corpus, model["item"])
    model = model[[*shown, "weight", "probability", "source"]]
    person = curation.decided.explode("labels").dropna(subset="labels")
    person = person.assign(label=person["labels"].astype("str"))[shown]
    readings = person.groupby("item")["item"].transform("size")
    person = release.decided_readings(person.assign(weight=1 / readings), curation.corpus)
    rows = pd.concat([model[~model["item"].isin(person["item"])], person.assign(source="person")])
    rows = curation.where_it_applies(rows)
    order = np.lexsort((-rows["weight"].to_numpy(), rows["item"].to_numpy()))
    rows = rows.take(order).drop(columns="item").reset_index(drop=True)
    filled = release.filled_readings(filled_rows(curation), curation.corpus)
    return _with_filled(rows, filled, curation)


def soft_label_records(curation: Curation) -> Iterator[dict[str, Any]]:
    """`soft_label_rows` with a record for each markable."""
    rows = records(soft_label_rows(curation))
    for key, group in groupby(rows, lambda row: (row["document"], row["markable"])):
        readings = list(group)
        machine = {"machine": readings[0]["machine"]} if curation.fill_from else {}
        yield (
            dict(zip(_KEY, key, strict=True))
            | machine
            | {
                "weights": {row["label"]: row["weight"] for row in readings},
                "probabilities": {row["label"]: row["probability"] for row in readings},
                "source": readings[0]["source"],
            }
        )


def verdict_rows(curation: Curation) -> pd.DataFrame:
    """The verdicts in force beside the model's label, and then those whose markable has gone."""
    own = curation.unlearned() if curation.unlearned else curation.analysis
    model = own.estimate.labels.set_index("item")["label"]
    standing = curation.decided.assign(
        model_label=model.reindex(curation.decided["item"]).fillna("").array, in_corpus=True
    )
    rows = pd.concat([standing, curation.orphans.assign(model_label="", in_corpus=False)])
    return rows[[*VERDICT_COLUMNS, "model_label", "in_corpus"]]


def records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The rows, with plain Python values, and None for a missing one."""
    names = list(table.columns)
    gaps = (
        column.astype(object).where(column.notna(), None) if column.hasnans else column
        for _, column in table.items()
    )
    for row in zip(*(column.tolist() for column in gaps), strict=True):
        yield dict(zip(names, row, strict=True))


def flattened(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """`table` with a column of lists written as JSON, which is safe whatever characters the labels
    contain."""
    cells = [json.dumps(each, ensure_ascii=False) if each else "" for each in table[column]]
    return table.assign(**{column: pd.array(cells, dtype="str")})
