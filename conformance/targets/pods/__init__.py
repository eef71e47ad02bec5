"""A target as pods."""
