"""The text around an item, laid out for a page or a report."""
