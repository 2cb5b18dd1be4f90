"""What the user asked for: `model` declares the settings, and `load` reads them from a file."""
