"""Writes new counts into the store, and refuses those that cannot be trusted. Start at `ingest.py`."""
