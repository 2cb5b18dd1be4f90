"""Finds the files that a path names: in folders, archives, buckets and Delta tables. Start at `search.py`."""
