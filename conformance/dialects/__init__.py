"""`api` is what every dialect builds on. Beside it is one module or package for each scheduler's protocol."""
