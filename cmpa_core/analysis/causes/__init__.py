"""Why annotators disagree: a likely cause for each disputed item, and the recurring confusions."""
