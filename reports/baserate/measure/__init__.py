"""Counts become metrics with intervals. Pure functions over arrays, for all slices at once."""
