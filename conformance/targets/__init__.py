"""Target files, and installing, stopping and removing what they describe."""
