"""Scenarios as data: generate, play, shrink, and print as a case."""
