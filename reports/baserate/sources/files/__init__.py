"""Counts logs that are in files or in a DataFrame, however they were saved.

A file passes through the folders in this order:

    content     its bytes, decompressed and decoded
    listing     which files a path names, here or in a bucket
    formats     each file as a `Table` that DuckDB can scan, by way of a temporary copy if it must
    columns     the SQL that reads a table's columns as times, numbers and ids
    file_sets   all the tables of a log, or of its labels, as one SELECT with a column for each role
    changes     which files and days differ from the last run's

`reader.py` counts a file set, and `location.py` is what the pipeline sees of it all.
"""
