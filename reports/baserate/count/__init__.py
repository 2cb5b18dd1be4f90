"""Step 1: one GROUP BY where the rows live. It leaves the temporary table `counted` for the store."""
