"""What is remembered of files between runs, and what has become of them. Start at `ledger.py`."""
