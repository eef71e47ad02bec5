"""The checks behind `rules.RULES`. The first line of each one's docstring states its rule."""
