"""The plain values that the store, `measure`, `judge` and `present` hand to each other."""
