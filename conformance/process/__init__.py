"""Child processes, and the namespaces that contain them."""
