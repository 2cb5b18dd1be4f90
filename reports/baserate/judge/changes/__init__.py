"""What changed, where and why: regressions, shifts, weak spots, gaps and comparisons."""
