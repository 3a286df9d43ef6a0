"""How the releases of schema 1 chose a recipe: by the names of files and columns.

Their projects stored only files, and their verdicts name the items of that reading, also where it
was a misreading. So this must not be improved. It only has to read what those releases accepted.
"""
