"""One `Report` becomes a page, an email, JSON and terminal text.

`assemble/` turns an assessment into the plain data of `contents/`. Everything else only formats that data.
"""
