"""Schools of thought: groups who agree with each other against the rest on particular items.

`answers`, `splitting`, `checking` and `search` work on numbers alone, whatever the kind of label.
`membership` and `tables` apply them to a fit.
"""
