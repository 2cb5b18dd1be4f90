"""The store as people query it: its views, its saved queries and each finding's query."""
