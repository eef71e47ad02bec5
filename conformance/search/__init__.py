"""The search for bugs: generate scenarios, shrink those that fail, and keep them as findings."""
