"""The MovieLens data sets (Harper and Konstan, 2015), which are for research use."""
