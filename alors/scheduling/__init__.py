"""Plans for an instance: short runs first, then feature steps, then algorithms with time budgets."""

from alors.scheduling.plan import Schedule

__all__ = ["Schedule"]
