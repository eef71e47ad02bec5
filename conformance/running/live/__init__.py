"""A cluster with somebody at the terminal: `conformance up`, and a run under `--pause` or a debugger."""
