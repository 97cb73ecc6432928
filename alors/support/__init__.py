"""Plumbing that knows nothing of algorithm selection."""
