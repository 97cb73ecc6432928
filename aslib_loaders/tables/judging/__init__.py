"""What the runs show once they are read. Each step takes a `RunTable`, and settles a point or asks about it."""
