"""Counts are kept in one DuckDB file, where any period or slice is a sum."""
