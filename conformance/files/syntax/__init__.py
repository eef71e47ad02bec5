"""YAML and JSON as text, whatever the file means."""
