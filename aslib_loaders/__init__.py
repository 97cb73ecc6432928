"""Every source of data, read into one `alors.Scenario`."""

from aslib_loaders._catalogue import aslib_names
from aslib_loaders.aslib import load_aslib

__all__ = ["aslib_names", "load_aslib"]
