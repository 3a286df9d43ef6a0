"""Stored rows: items, judgments and what goes with them, as a zip of Parquet tables.

Unlike the cache, this format outlasts upgrades: a change to it, or to the columns of a `RawCorpus`,
needs a migration. `about.json` has the receipt, and a file is named by its SHA-256.
"""

import hashlib
import io
import json
from dataclasses import asdict, replace
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pandas as pd

from cmpa_core.core.errors import InputError
from cmpa_core.core.findings import Finding
from cmpa_core.corpus import RawCorpus, Receipt, SourceRead
from cmpa_core.corpus.extending import Addition
from cmpa_core.corpus.receipt import LeftOut
from cmpa_core.project.atomic import explaining, sweep, writing

ROWS = "rows"
_ABOUT = "about.json"
_LISTS = ("tokens", "sentences", "paragraphs")


def write_rows(project: Path, addition: Addition) -> str:
    """Put rows on disk, and return their file's name."""
    rows, receipt = addition.rows, addition.rows.receipt
    tables = {name: it for name, it in vars(rows).items() if isinstance(it, pd.DataFrame)}
    tables = {name: it for name, it in tables.items() if len(it)}
    tables |= {f"left out {number}": each.rows for number, each in enumerate(receipt.omissions)}
    about = {
        "fixed_kind": rows.fixed_kind,
        "sources": [asdict(each) for each in receipt.sources],
        "left_out": [each.reason for each in receipt.omissions],
        "findings": [asdict(each) for each in receipt.findings],
        "corrected": addition.corrected,
        "rejected": addition.rejected,
    }
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(ZipInfo(_ABOUT), json.dumps(about))
        for name, table in tables.items():
            parquet = table.to_parquet(index=False, compression="zstd")
            archive.writestr(ZipInfo(f"{name}.parquet"), parquet)
    name = hashlib.sha256(content.getbuffer()).hexdigest()
    with writing(rows_path(project, name), durable=True) as file:
        file.write(content.getbuffer())
    sweep(project / ROWS)
    return name


def stored_rows(project: Path, name: str) -> Addition:
    """What `write_rows` wrote."""
    with explaining("The project's stored rows cannot be opened", project.name):
        content = rows_path(project, name).read_bytes()
    if hashlib.sha256(content).hexdigest() != name:
        remedy = "Restore the project from a backup, or open it with its original files."
        raise InputError("The project's stored rows are damaged.", remedy, project.name)
    with ZipFile(io.BytesIO(content)) as archive:
        about = json.loads(archive.read(_ABOUT))
        tables = {
            member.removesuffix(".parquet"): pd.read_parquet(io.BytesIO(archive.read(member)))
            for member in archive.namelist()
            if member != _ABOUT
        }
    for column in (each for each in _LISTS if each in tables.get("documents", ())):
        arrays = tables["documents"][column]
        tables["documents"][column] = arrays.map(lambda it: it.tolist(), na_action="ignore")
    receipt = Receipt(
        tuple(SourceRead(**each) for each in about["sources"]),
        tuple(LeftOut(why, tables.pop(f"left out {n}")) for n, why in enumerate(about["left_out"])),
        tuple(Finding(**each) for each in about["findings"]),
    )
    rows = replace(RawCorpus(receipt=receipt, fixed_kind=about["fixed_kind"]), **tables)  # type: ignore[arg-type]
    return Addition(rows, about["corrected"], about["rejected"])


def rows_path(project: Path, name: str) -> Path:
    return project / ROWS / f"{name}.zip"
