"""From a file of any kind to a table of typed columns. Nothing here knows what a run is."""
