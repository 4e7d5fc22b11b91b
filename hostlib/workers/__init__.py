"""Runs work in supervised child processes, so that a parser's crash or hang costs one task."""
