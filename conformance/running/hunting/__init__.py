"""A hunt's workers, and the loop that keeps them busy and writes what they find."""
