"""JSON that is not one object a judgment, unfolded into one answer a row.

A file is first cut into `entries`: the members of its array, or of its outermost object. Then
`holders` looks inside each entry for a place that holds several people's answers, and `answers`
makes the rows. Where no key says what it is for, as in annotator → item → label, `mappings` does.
"""
