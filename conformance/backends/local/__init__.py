"""Kubernetes as host processes."""
