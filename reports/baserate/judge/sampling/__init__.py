"""Whether the labelled rows are a fair sample of all the rows, and which to label next.

`evenness` tests one way of dividing the rows. `bias` tries each way, and `withheld` says what then cannot be
judged. `more_labels` and `allocation` plan further labels.
"""
