"""Counts logs that are in files or in a DataFrame, however they were saved.

`location.py` and `label_location.py` are what the pipeline sees. They list the files with `source_files.py`,
and query them through `reader.py`. A file passes through the folders in this order:

    listing     which files a path names, here or in a bucket
    changes     which files and days differ from the last run's
    content     its bytes, decompressed and decoded
    formats     each file as a `Table` that DuckDB can scan, by way of a temporary copy if it must
    columns     the SQL that reads a table's columns as times, numbers and ids
    file_sets   all the tables of a log, or of its labels, as one SELECT with a column for each role

`pairing.py` chooses the label files for a count, `bad_files.py` and `salvage.py` set a file aside, `view.py`
and `in_place.py` make the store's views of the rows, and `sampling.py` reads rows for guessing the columns.
"""
