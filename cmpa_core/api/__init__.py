"""The public functions. Each looks up the kind of label, and hands its parts to the shared code."""
