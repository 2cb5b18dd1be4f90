"""What the user asked for: the settings in groups, `model` for the whole, and `load` to read a file."""
