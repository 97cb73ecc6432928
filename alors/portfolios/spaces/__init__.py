"""Spaces of parameters: from a portfolio's table, from the files of configurators, or from ConfigSpace."""

from alors.portfolios.known.adapter import word
from alors.portfolios.spaces.parameters import Parameters, plain

__all__ = ["Parameters", "plain", "word"]
