"""Whether the labelled rows are a fair sample of all the rows, and which to label next.

`evenness` tests one way of dividing the rows. `search` tries each way over the window to find a `bias`, and
`days` tests each day alone. `shared_rows` finds a model whose labels another decides.
`more_labels` and `allocation` plan further labels.
"""
