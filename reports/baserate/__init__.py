"""baserate."""
