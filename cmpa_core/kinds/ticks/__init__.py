"""Ticks: any number of options apply to an item."""
