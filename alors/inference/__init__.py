"""What a fitted model needs in order to answer, and its file. It imports NumPy and no other library."""
