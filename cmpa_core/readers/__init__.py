"""Reading files, folders, zips and DataFrames into a corpus."""

import lazy_loader

# The names in `__init__.pyi` are imported on first use. Importing them here could deadlock with
# another session of the dashboard that imports one of their modules at the same moment.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
