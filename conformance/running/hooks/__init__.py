"""The pytest hooks of the first process and of its workers."""
