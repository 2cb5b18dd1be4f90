"""Guesses what a log's columns are, for `report`, `evaluate` and `init` alike.

`names` says what a column's name suggests and rules out, and `columns` what its values look like. `labels`
and `scores` weigh the two for the roles that depend on each other, and `survey` fills in the `roles`.
`class_scores` weighs the `families` of columns with like names, and `tags` looks into lists.
"""
