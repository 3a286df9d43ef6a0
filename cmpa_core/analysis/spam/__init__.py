"""Flags for annotators whose answers ignore the items: the thresholds, and the choice of flag."""
