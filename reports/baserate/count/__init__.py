"""The counting query: one GROUP BY where the rows live. Its result is a `Counted`."""
