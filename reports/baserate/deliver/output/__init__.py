"""The nightly job's output folder. Start at `folder.py`."""
