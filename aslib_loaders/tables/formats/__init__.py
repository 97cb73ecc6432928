"""A recogniser for each format. It proposes a `Reading` from the header, or None if the table is not of its format.

A named format's recogniser brings the file into the shape of a long table, and says what its columns and codes mean.
"""
