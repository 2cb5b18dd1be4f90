"""Finds the table in the cells of a text file or a sheet: under any titles, and above any summary."""
