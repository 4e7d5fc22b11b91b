"""Groups: the things that were done, each of which explains many changes."""
