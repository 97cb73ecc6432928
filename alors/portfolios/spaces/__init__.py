"""Spaces of parameters: from a portfolio's table, from the files of configurators, or from ConfigSpace."""

from alors.portfolios.spaces.parameters import Parameters, plain, word

__all__ = ["Parameters", "plain", "word"]
