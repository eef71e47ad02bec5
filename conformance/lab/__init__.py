"""What a case calls."""
