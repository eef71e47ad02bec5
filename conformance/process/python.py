"""The Python of our own workers."""

import sys

PYTHON = (sys.executable, "-P")
"""Without -P, both `-c` and `-m` import from the working folder first, where a `random.py` would be run."""
