"""What a hunt's workers do, and how their findings are written."""
