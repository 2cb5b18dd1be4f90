"""Decides what each spelling of a label means, and which class is the positive one.

`vocabulary` finds the classes, `positive` chooses among them, and `meanings` turns both into the rows of
`kept.spellings`, which `relabel` writes. Only `relabel` touches the store.
"""
