"""Reading what was written: the versions of one memory, and the list of all."""
