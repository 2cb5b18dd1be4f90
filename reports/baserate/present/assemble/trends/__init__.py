"""Figures over time. `pooling` chooses the spans of days, and `series` measures a table over them."""
