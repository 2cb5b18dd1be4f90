"""Whether accuracy tells the truth about a slice, and whether the slice meets its goals."""
