"""Bytes and encodings, grammars, parsing, and the node view that the engine sees."""
