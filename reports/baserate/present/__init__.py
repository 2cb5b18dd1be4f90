"""Step 5: one `Report` becomes a page, an email, JSON and terminal text. Templates compute nothing."""
