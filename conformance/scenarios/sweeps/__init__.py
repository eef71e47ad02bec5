"""Fixed scenarios in which every two values of two dimensions meet. The catalogue's sweeps play them."""
