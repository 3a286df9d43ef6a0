"""Anaphora: what each markable refers to, and the chains that follow."""
