"""Two sources in, one response out. Nothing here does I/O or names a language."""
