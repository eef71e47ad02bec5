"""Kubernetes in kind."""
