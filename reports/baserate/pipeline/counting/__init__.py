"""From a source's log to its stored counts. Start at `update.py`."""
