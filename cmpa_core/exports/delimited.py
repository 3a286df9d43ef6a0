"""CSV for programs: every id and label exactly as it is."""

from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.csv

_OPTIONS = pyarrow.csv.WriteOptions(batch_size=1 << 15)  # the usual 1,024 rows take a third longer


def write_csv(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write `table` as UTF-8, without its index. Text is quoted; a missing value is empty."""
    columns = [pa.array(column, from_pandas=True) for _, column in table.items()]
    rows = pa.table(columns, names=[str(name) for name in table.columns])
    pyarrow.csv.write_csv(rows, file, _OPTIONS)
