"""JSON Lines, arrays and documents. Start at `json_files.py`."""
