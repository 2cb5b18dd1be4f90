"""Step 3: counts become metrics with intervals. Pure functions over arrays, all slices at once."""
