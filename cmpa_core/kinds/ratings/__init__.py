"""Ratings: each item has a value on a scale."""
