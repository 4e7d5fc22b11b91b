"""Comparing two bodies of a memory."""
