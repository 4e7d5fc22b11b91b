"""Comparing each file, and finding moves and renames across files. Start at `file`."""
