"""Delimited text. Start at `csv_files.py`."""
