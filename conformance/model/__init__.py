"""The words of the suite as plain data: hardware, shares, grants, histories and verdicts. No I/O."""
