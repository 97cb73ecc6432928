"""Scenarios in the format of the Algorithm Selection Library (Bischl et al., 2016)."""
