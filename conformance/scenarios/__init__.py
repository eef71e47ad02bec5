"""Scenarios as data: their steps, the player, the dimensions and the sweeps."""
