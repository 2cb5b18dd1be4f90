"""Where within a model the errors are: weak spots, and gaps between groups."""
