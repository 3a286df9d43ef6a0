"""The files that hold spans. Each format gives `answers.Answer`s, which `joining.py` checks."""
