"""Processes alone: jobs, their supervisors and working folders, and the worker that calls Python functions.

The modules import only the standard library, so that `alors solve` and each supervisor start quickly.
"""
