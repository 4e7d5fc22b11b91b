"""hostlib's verdicts against each language's own parser. See `README.md`."""
