"""The proxy through which a target reaches the API, and the faults that it can stage."""
