"""Judges `ast.structural_diff` from outside, through hostlib's public names alone."""
