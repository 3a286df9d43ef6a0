"""Spans: each answer is the set of stretches that someone marked in a text, each with a type."""
