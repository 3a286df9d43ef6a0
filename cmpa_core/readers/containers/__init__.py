"""From bytes to cells: delimited text, workbooks, Parquet, JSON and DataFrames."""
