"""Languages inside languages: scripts, styles, fenced code and the cells of a notebook."""
