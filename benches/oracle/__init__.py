"""hostlib's verdicts against each language's own parser. See `docs/oracle.md`."""
