"""Runs the five steps in order: count, store, measure, judge, present."""
