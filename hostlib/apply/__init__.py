"""Undoing some of an alignment's edits, and keeping the bytes of all else.

1. `merging`: which segments the result has, and in what order.
2. `writing`: the whitespace between them, and the lines that this makes.
3. `margins`: how deep each line now stands.
4. `checking`: whether the result means what was asked for.

`drafting` runs the first three, and `notebook` does so for the sources of cells. `undoing.undone`
runs all four. `reverting` and `part` are built on it.
"""

from hostlib.apply.reverting import revert_changes

__all__ = ["revert_changes"]
