"""Classes: each item has exactly one."""
