"""What every trial's nodes have in common."""

from string import ascii_lowercase

MAX_NODES = 50
NODE_NAMES = tuple(f"node-{suffix}" for suffix in [*ascii_lowercase, *range(len(ascii_lowercase) + 1, MAX_NODES + 1)])
"""In the order in which they join. None is the start of another."""
MAINTENANCE_TAINT = {"key": "example.com/maintenance", "effect": "NoSchedule"}
"""The one that a case puts on a node. No pod tolerates it."""
