"""Bags of robosuite episodes that Pawl had no part in, and their audit against the simulator's truth."""
