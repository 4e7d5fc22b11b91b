"""Proves that a difference is only layout or comments. Start at `decide` in `decision.py`."""
