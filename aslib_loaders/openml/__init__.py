"""Evaluations on OpenML (Vanschoren et al., 2013), from its server or from exported tables."""
