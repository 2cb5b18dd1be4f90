"""From the stored counts to a report. Start at `analyse.py`."""
