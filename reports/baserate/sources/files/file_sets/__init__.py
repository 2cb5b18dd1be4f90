"""The open files of a log or of its labels, checked and queried together. Start at `file_set.py`."""
