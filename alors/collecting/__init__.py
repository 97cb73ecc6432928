"""Which run to make next, and under which limit. Nothing here starts a process."""
