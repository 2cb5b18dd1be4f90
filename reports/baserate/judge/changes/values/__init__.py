"""Changes in one segment value that need no label: its share of a prediction moves, or its rows stop.

`days` holds the counts. `flag_rates` (with `odds`) and `vanishing` are the two tests, which `replay` applies
day by day. `events` keeps one cause to one place, and `watch` is what the rules read.
"""
