"""Working out a recipe from what the user said, the names in the files, and their content."""
