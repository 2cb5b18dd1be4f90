"""What can be said of provisional days, before their labels are in.

`outlook` gathers the estimates: each of the `methods` is replayed, and its `record` widens or withholds it.
No rule reads those. The rules read `drops`, which compares labels at equal age, and `delay`.
"""
