"""Metrics become verdicts and findings. Pure functions: there is no store and no clock here.

`accuracy/`, `thresholds/`, `changes/`, `compare/`, `early/`, `segments/` and `sampling/` hold the statistics.
An `Assessment` gathers their results for one source and night, from its `History` and its `Nights`. The
`rules/` turn those into findings, and `life` follows each finding from night to night.
"""
