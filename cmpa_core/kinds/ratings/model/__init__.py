"""Ratings: the mean, less each rater's offset, and without the raters who clearly tell nothing."""
