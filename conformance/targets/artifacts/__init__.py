"""Images and Helm charts."""
