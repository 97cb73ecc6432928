"""Runs, what counts as good, and the scenario that holds them together with features."""
