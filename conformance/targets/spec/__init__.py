"""The target file: its format, its checks and its settings."""
