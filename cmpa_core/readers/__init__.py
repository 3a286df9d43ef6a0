"""Reading files, folders, zips and DataFrames into a corpus."""

from cmpa_core.readers.sources import Upload

__all__ = ["Upload"]
