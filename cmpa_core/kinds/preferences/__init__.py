"""Preferences: each item is a pair of things, of which one is better or neither is."""
