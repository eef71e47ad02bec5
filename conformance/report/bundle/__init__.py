"""What `conformance bundle` gives a maintainer who has none of our code."""
