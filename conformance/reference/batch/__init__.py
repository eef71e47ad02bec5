"""Gangs, preemption and queues. Start at `scheduling.py`; each of the three can then be read alone."""
