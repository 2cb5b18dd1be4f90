"""What has changed against a source's own history.

A regression is found by the modules in this order: `series`; the three tests, `collapse`, `sudden` and
`lasting` (with `candidates`, `noise` and `baseline`); `episodes` (with `recovery`); `causes` (with
`breakdown`); and `regressions`. `score_drops` applies the same tests to ranking and calibration, and
`coverage` to the share of rows that get an answer. `accepted` restarts a series for `accept_changes`.

`shifts` compares each day with its `weekday_baseline`, and `cuts` finds a threshold that has moved.
`values` watches each segment value's predictions and rows.
"""
