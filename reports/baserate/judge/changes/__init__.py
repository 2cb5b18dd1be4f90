"""What has changed against a source's own history.

A regression is found by the modules in this order: `series`, `drops` (with `noise`), `episodes`, `causes`
(with `breakdown`) and `regressions`. `shifts` compares each day with its `weekday_baseline`.
"""
