"""A review's page, JSON and warnings. `templates/page/review.html.j2` holds its markup and its method."""
