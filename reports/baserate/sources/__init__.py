"""Where the rows are. A location finds what changed and counts it, and knows nothing of the store."""
