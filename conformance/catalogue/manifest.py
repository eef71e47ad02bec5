"""The numbered catalogues."""

CATALOGUE = 2
"""The one that this release runs."""
