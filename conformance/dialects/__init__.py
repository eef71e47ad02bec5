"""One module per scheduler protocol."""
