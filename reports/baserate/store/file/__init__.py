"""The store's file: opening it, locking it, migrating it and replacing it. Start at `opening.py`."""
