"""report.json, and everything that is derived from it."""
