"""The portfolio file, the processes of solvers, and the journal of their runs. Nothing here knows statistics.

The modules import only the standard library, so that `alors solve` and each supervisor start quickly.
"""
