"""The resolver's long runs. docs/reference/measurements.md has their commands and results."""
