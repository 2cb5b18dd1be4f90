"""Model against model, and version against version."""
