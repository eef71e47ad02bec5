"""A target as host processes."""
